import { z } from "@hono/zod-openapi";
import { abortCanary, completeCanary } from "../../canary/decide.ts";
import { showCanaries } from "../../canary/view.ts";
import { approve, forcePromote, reject } from "../../review.ts";
import { rollback } from "../../rollback.ts";
import { canaryFields } from "../../schemas/canary.ts";
import { CanaryDecision, Promotion, Rejection, Rollback } from "../../schemas/decisions.ts";
import { note, ref } from "../../schemas/fields.ts";
import { canaryOptions, message, rollbackOptions } from "../../schemas/options.ts";
import type { ApiContext } from "../context.ts";
import { type App, route } from "../route.ts";

const onPatch = (command: string, summary: string) => ({
  id: `${command}Patch`,
  method: "post" as const,
  path: `/api/patches/{id}/${command}`,
  command,
  summary,
  params: { id: ref("Such as p3, or latest.") },
});

const CANARY_ENDS = [
  ["complete", completeCanary, "Give the canary's version to everyone"],
  ["abort", abortCanary, "Roll the canary back"],
] as const;

function addCanaryRoutes(app: App, { project, log }: ApiContext): void {
  const named = (verb: string) => ({ id: `${verb}Canary`, command: `canary ${verb}`, tag: "canary" });
  const summary = "The running canary and the earlier ones";
  route(app, { ...named("show"), method: "get", path: "/api/canary", summary, reply: z.object(canaryFields) }, () =>
    showCanaries(project),
  );
  const [body, reply] = [canaryOptions, CanaryDecision];
  for (const [verb, end, summary] of CANARY_ENDS) {
    route(app, { ...named(verb), method: "post", path: `/api/canary/${verb}`, summary, body, reply }, (input) =>
      end(project, input.body, (line) => log.info(line)),
    );
  }
}

export function addDecisionRoutes(app: App, context: ApiContext): void {
  const { project, log } = context;
  const say = (line: string) => log.info(line);
  addCanaryRoutes(app, context);
  route(
    app,
    { ...onPatch("approve", "Let a stack that passed the gate go live"), body: { message }, reply: Promotion },
    ({ params, body }) => approve(project, params.id, body.message, say),
  );
  route(
    app,
    {
      ...onPatch("reject", "Turn down a patch that is not live"),
      body: { message: note("Why. The proposer reads it.") },
      reply: Rejection,
    },
    ({ params, body }) => reject(project, params.id, body.message, say),
  );
  route(
    app,
    {
      ...onPatch("promote", "Make a patch live without a test"),
      body: { force: z.literal(true).describe("The record will say that a person put it there."), message },
      reply: Promotion,
    },
    ({ params, body }) => forcePromote(project, params.id, body.message, say),
  );
  // It is no job and takes no turn, so that no other work can keep it waiting.
  route(
    app,
    {
      id: "rollback",
      method: "post",
      path: "/api/rollback",
      command: "rollback",
      summary: "Make an earlier version live, or take one patch out",
      body: rollbackOptions,
      reply: Rollback,
    },
    ({ body }) => rollback(project, body, say),
  );
}
