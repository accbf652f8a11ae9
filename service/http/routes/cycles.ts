import { z } from "@hono/zod-openapi";
import { cancel } from "../../cancel.ts";
import { gateNow, runCycles } from "../../run.ts";
import { maybeText, note } from "../../schemas/fields.ts";
import { RunResult } from "../../schemas/work.ts";
import { submitDiff } from "../../submit.ts";
import type { ApiContext } from "../context.ts";
import { MB } from "../input.ts";
import { type App, route } from "../route.ts";
import { jobRoute } from "./jobs.ts";

export function addCycleRoutes(app: App, context: ApiContext): void {
  const { project } = context;
  jobRoute(
    app,
    context,
    {
      id: "runCycles",
      path: "/api/cycles",
      command: "run",
      summary: "Run cycles",
      body: { count: z.int().min(1).max(10_000).optional().describe("How many at most. Default: 1.") },
      reply: RunResult,
    },
    ({ count }, observer) => runCycles(project, { request: { kind: "run" }, count }, observer),
  );

  jobRoute(
    app,
    context,
    {
      id: "submitPatch",
      path: "/api/submit",
      command: "submit",
      summary: "Send a patch through check, screen and gate",
      body: {
        diff: z.string().describe("A unified diff against the live version, with paths relative to the harness."),
        message: note("Its title."),
      },
      // Room for the largest diff that `submit` takes, escaped as JSON.
      limit: 8 * MB,
      plain: { types: ["text/x-diff", "text/x-patch"], field: "diff" },
      reply: RunResult,
    },
    ({ diff, message }, observer) => submitDiff(project, { text: diff, label: "The patch", message }, observer),
  );

  jobRoute(
    app,
    context,
    {
      id: "gateNow",
      path: "/api/gate",
      command: "gate",
      summary: "Test the staged patches on the holdout",
      body: { now: z.literal(true).describe("There is no rehearsal, and the test spends error budget.") },
      reply: RunResult,
    },
    (_body, observer) => gateNow(project, observer),
  );

  route(
    app,
    {
      id: "cancelCycle",
      method: "post",
      path: "/api/cancel",
      command: "cancel",
      summary: "Stop the running cycle",
      reply: z.object({ cancelled: maybeText }),
    },
    () => cancel(project),
  );
}
