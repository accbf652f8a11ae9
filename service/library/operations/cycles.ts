import { z } from "@hono/zod-openapi";
import { maybeText, note } from "../../schemas/fields.ts";
import { flag, upTo } from "../../schemas/options.ts";
import { RunResult } from "../../schemas/work.ts";
import { operation } from "../operation.ts";

const runs = () => import("../../run.ts");

export const cycleOperations = {
  run: operation(
    {
      summary: "Runs cycles: mine, propose, check, screen, gate, promote. See each cycle's `outcome`.",
      options: {
        cycles: upTo(10_000, "How many at most. Default: 1."),
        detach: flag("Answer at once, and leave the cycles to a process that outlives this one."),
      },
      reply: RunResult,
    },
    async (project, { cycles = 1, detach }, observer) =>
      detach
        ? (await runs()).runDetached(project, cycles, observer)
        : (await runs()).runCycles(project, { request: { kind: "run" }, count: cycles }, observer),
  ),
  submit: operation(
    {
      summary: "Sends your own patch through check, screen and gate.",
      options: {
        diff: z
          .string()
          .describe("The text of a unified diff against the live version, with paths relative to the harness."),
        message: note("Its title."),
      },
      reply: RunResult,
    },
    async (project, { diff, message }, observer) =>
      (await import("../../submit.ts")).submitDiff(project, { text: diff, label: "The patch", message }, observer),
  ),
  gate: operation(
    {
      summary: "Tests the staged patches on the holdout.",
      options: { now: z.literal(true).describe("There is no rehearsal, and the test spends error budget.") },
      reply: RunResult,
    },
    async (project, _options, observer) => (await runs()).gateNow(project, observer),
  ),
  cancel: operation(
    { summary: "Stops the running cycle, whoever began it.", reply: z.object({ cancelled: maybeText }) },
    async (project) => (await import("../../cancel.ts")).cancel(project),
  ),
};
