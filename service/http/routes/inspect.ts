import { z } from "@hono/zod-openapi";
import { NotFoundError } from "../../../core/errors.ts";
import { PATCH_STATUSES } from "../../../core/records.ts";
import type { State } from "../../../core/state.ts";
import { listCycles, listPatches, listVersions, status } from "../../inspect.ts";
import { maybeText, ref } from "../../schemas/fields.ts";
import { Cycle, Patch, Version } from "../../schemas/records.ts";
import { Shown, ShownCycle, ShownVersion } from "../../schemas/shown.ts";
import { ShownPatch } from "../../schemas/shown-patch.ts";
import { Status } from "../../schemas/status.ts";
import { diff, type Shown as ShownRecord, show } from "../../show.ts";
import type { ApiContext } from "../context.ts";
import { type App, route } from "../route.ts";

const method = "get";

export function addInspectRoutes(app: App, { project }: ApiContext): void {
  /** `show`, held to one kind of record, so that `latest` is the newest of that kind. */
  async function showOne<Type extends ShownRecord["type"]>(
    type: Type,
    list: keyof State & ("cycles" | "patches" | "versions"),
    asked: string,
  ) {
    const state = await project.store.ledger.state();
    const ids = [...state[list].keys()];
    const name = asked.toLowerCase();
    const id = name === "latest" ? ids.at(-1) : name === "live" ? state.live?.name : name;
    if (!id || !ids.includes(id))
      throw new NotFoundError(`There is no ${type} ${JSON.stringify(asked)}. /api/${list} lists them.`);
    return (await show(project, id)) as Extract<ShownRecord, { type: Type }>;
  }

  const read = (id: string, path: string, command: string, summary: string) =>
    ({ id, method, path: `/api/${path}`, command, summary }) as const;

  route(
    app,
    { ...read("getStatus", "status", "status", "What is live, staged, running and spent"), reply: Status },
    () => status(project),
  );
  route(app, { ...read("listCycles", "cycles", "cycles", "Every cycle"), reply: z.array(Cycle) }, () =>
    listCycles(project),
  );
  route(
    app,
    {
      ...read("listPatches", "patches", "patches", "Accepted and rejected patches"),
      query: { status: z.enum(PATCH_STATUSES).optional() },
      reply: z.array(Patch),
    },
    ({ query }) => listPatches(project, query.status),
  );
  route(app, { ...read("listVersions", "versions", "versions", "Every version"), reply: z.array(Version) }, () =>
    listVersions(project),
  );

  const one = (id: string, path: string, summary: string, ids: string) => ({
    ...read(id, `${path}/{id}`, "show", summary),
    params: { id: ref(ids) },
  });
  route(app, { ...one("getCycle", "cycles", "One cycle", "Such as c1, or latest."), reply: ShownCycle }, ({ params }) =>
    showOne("cycle", "cycles", params.id),
  );
  route(
    app,
    { ...one("getPatch", "patches", "One patch", "Such as p3, or latest."), reply: ShownPatch },
    ({ params }) => showOne("patch", "patches", params.id),
  );
  route(
    app,
    { ...one("getVersion", "versions", "One version", "Such as v2, live or latest."), reply: ShownVersion },
    ({ params }) => showOne("version", "versions", params.id),
  );
  route(
    app,
    {
      ...one("show", "show", "Anything that has an id", "A patch, version, cycle, weakness, trial or trace."),
      reply: Shown,
    },
    ({ params }) => show(project, params.id),
  );

  route(
    app,
    {
      ...read("getDiff", "diff", "diff", "The difference between versions or patches"),
      query: {
        from: ref("Default: the live version's parent. A patch alone gives its own diff.").optional(),
        to: ref("Default: the live version.").optional(),
      },
      reply: z.object({ from: maybeText, to: z.string(), diff: z.string() }),
    },
    ({ query }) => diff(project, query.from, query.to),
  );
}
