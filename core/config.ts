import { z } from "zod";
import { Evals } from "./config/evals.ts";
import { Gate } from "./config/gate.ts";
import { Gc } from "./config/gc.ts";
import { Harness } from "./config/harness.ts";
import { AgentModel, Model } from "./config/model.ts";
import { Canary, Trigger } from "./config/production.ts";
import { Proposer } from "./config/proposer.ts";
import { Sandbox } from "./config/sandbox.ts";
import { Budget, Hooks, PullRequests, Schedule } from "./config/service.ts";
import { Traces } from "./config/traces.ts";
import { text } from "./config/values.ts";

export type { GraderConfig } from "./config/graders.ts";
export type { ModelConfig } from "./config/model.ts";
export type { SandboxKind } from "./config/sandbox.ts";

export const Config = z.strictObject({
  harness: Harness.describe("The agent's files and the command that runs them."),
  evals: Evals.describe("The cases and how they are graded."),
  model: AgentModel.optional().describe("The agent's model. Leave it out when nothing calls one."),
  proposer: Proposer.prefault({}).describe("What writes the patches."),
  judge: z
    .strictObject({ model: Model.describe("The model that grades llm-rubric assertions.") })
    .optional()
    .describe("What judges an output. Default: the agent's model."),
  sandbox: Sandbox.describe("Where trials run. auto picks a sandbox that isolates; process isolates nothing."),
  concurrency: z.int().min(1).max(256).default(8).describe("Trials that run at once."),
  gate: Gate.prefault({}).describe("What a stack of patches must show on the holdout."),
  traces: Traces.optional().describe("Where production traces come from, and what is redacted in them."),
  promotion: z
    .enum(["auto", "approval"])
    .default("auto")
    .describe("Whether what passes the gate goes live at once, or waits for `ratchet approve`."),
  budget: Budget.default({}).describe("Limits for one cycle, a day and a month. The first that is reached stops it."),
  schedule: Schedule.optional().describe("When `ratchet serve` starts cycles."),
  trigger: Trigger.optional().describe("What in production makes `ratchet serve` start a cycle."),
  canary: Canary.optional().describe(
    "Give a promoted version to a share of keys first, and judge it on their traffic.",
  ),
  hooks: Hooks.optional().describe("Your own deploy scripts, run in this file's folder."),
  pr: PullRequests.prefault({}).describe("Where `ratchet pr` opens pull requests."),
  gc: Gc.optional().describe("Which traces `ratchet gc` and `ratchet serve` prune. Default: none."),
  recording: z
    .strictObject({ file: text, mode: z.enum(["record", "replay"]) })
    .optional()
    .describe("Record model calls to a file, or replay them from it."),
});
/** Plain JSON, so a cycle can store it. Durations are in milliseconds; paths are relative to the config. */
export type Config = z.output<typeof Config>;

/** The config as a person writes it, for editors and for the reader's messages. */
export function configJsonSchema(): z.core.JSONSchema.JSONSchema {
  return { title: "ratchet.yaml", ...z.toJSONSchema(Config, { io: "input", target: "draft-7" }) };
}
