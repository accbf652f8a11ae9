import { z } from "@hono/zod-openapi";
import { NotFoundError } from "../../../core/errors.ts";
import { mineNow } from "../../mine.ts";
import { ref } from "../../schemas/fields.ts";
import { MineResult, ShownWeakness } from "../../schemas/mining.ts";
import { mineOptions } from "../../schemas/options.ts";
import { listWeaknesses, showWeakness } from "../../show-weakness.ts";
import type { ApiContext } from "../context.ts";
import { type App, route } from "../route.ts";
import { jobRoute } from "./jobs.ts";

const tag = "Mining";

export function addMiningRoutes(app: App, context: ApiContext): void {
  const { project } = context;
  jobRoute(
    app,
    context,
    {
      id: "mine",
      path: "/api/mine",
      command: "mine",
      tag,
      summary: "Find the weaknesses in imported traces and stored train failures",
      body: mineOptions,
      reply: MineResult,
    },
    (options, observer) => mineNow(project, options, observer),
  );

  route(
    app,
    {
      id: "listWeaknesses",
      method: "get",
      path: "/api/weaknesses",
      command: "weaknesses",
      tag,
      summary: "Every weakness, with its history",
      reply: z.array(ShownWeakness),
    },
    () => listWeaknesses(project),
  );

  route(
    app,
    {
      id: "getWeakness",
      method: "get",
      path: "/api/weaknesses/{id}",
      command: "show",
      tag,
      summary: "One weakness",
      params: { id: ref("Such as w1.") },
      reply: ShownWeakness,
    },
    async ({ params }) => {
      const state = await project.store.ledger.state();
      const weakness = state.weaknesses.get(params.id.toLowerCase());
      if (weakness) return showWeakness(state, weakness);
      throw new NotFoundError(`There is no weakness ${JSON.stringify(params.id)}. /api/weaknesses lists them.`);
    },
  );
}
