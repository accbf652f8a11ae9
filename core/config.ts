import parseDuration from "parse-duration";
import { z } from "zod";

const text = z.string().trim().min(1);
const oneOrMany = <T extends z.ZodType>(item: T) =>
  z.union([item, z.array(item).min(1)]).transform((value) => (Array.isArray(value) ? value : [value]) as z.output<T>[]);

/** A longer timer overflows and fires at once. */
const LONGEST_MS = 24 * 86_400_000;

/** parse-duration skips what it does not know, so each part is checked on its own. */
function millisecondsOf(written: string): number {
  if (/^[\d.]+$/.test(written)) return Number(written) * 1000;
  return written
    .split(/(?<=[a-z])\s*(?=\d)/i)
    .map(
      (part) =>
        (/^\d+(\.\d+)?\s*[a-z]+$/i.test(part) && parseDuration(part)) || (/^0+\s*[a-z]+$/i.test(part) ? 0 : NaN),
    )
    .reduce((sum, ms) => sum + ms);
}

/** `90s`, `2h`, `1h 30m` or a number of seconds, as milliseconds. */
const duration = z.union([z.number(), z.string()]).transform((value, context) => {
  const ms = millisecondsOf(String(value).trim());
  if (ms > 0 && ms <= LONGEST_MS) return Math.ceil(ms);
  context.addIssue({ code: "custom", message: "must be a duration such as 90s, 5m or 2h, and at most 24 days" });
  return z.NEVER;
});

const Model = z.strictObject({
  name: text.describe("The model's name at its provider."),
  baseUrl: z
    .url({ protocol: /^https?$/, error: "must be a URL such as http://127.0.0.1:8080/v1" })
    .optional()
    .describe("An OpenAI-compatible endpoint. Default: OPENAI_BASE_URL, then OpenAI's own."),
  apiKeyEnv: text.optional().describe("The name of the variable that holds the key. Default: OPENAI_API_KEY."),
  price: z
    .strictObject({ input: z.number().min(0), output: z.number().min(0) })
    .optional()
    .describe("Dollars per million tokens. A dollar budget needs it."),
  maxOutputTokens: z
    .int()
    .min(1)
    .default(8192)
    .describe("The output cap that is added, under a dollar budget, to a request that has none."),
});
export type ModelConfig = z.output<typeof Model>;

const value = z
  .union([z.string(), z.number(), z.boolean()])
  .transform(String)
  .optional()
  .describe("Compare with this instead of the expected column. {{column}} is filled in from the case.");

const Grader = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("equals"), value }).describe("The trimmed output is the answer."),
  z.strictObject({ type: z.literal("contains"), value }).describe("The output contains the answer."),
  z
    .strictObject({
      type: z.literal("number"),
      value,
      tolerance: z.number().min(0).optional().describe("The largest absolute difference that passes. Default: 0."),
    })
    .describe("The last number in the output is the answer."),
]);
export type GraderConfig = z.output<typeof Grader>;

const SandboxKind = z.enum(["auto", "bubblewrap", "process"]);
export type SandboxKind = z.output<typeof SandboxKind>;

const Harness = z.strictObject({
  path: text.describe('The folder that is versioned, relative to this file. It may be ".".'),
  command: text.describe(
    "A shell command, run in a copy of that folder. It reads the input on stdin and prints the answer. {{column}} becomes one argument.",
  ),
  editable: oneOrMany(text)
    .optional()
    .describe("Globs of the files that a patch may change. Default: all but dependency files and dotfiles."),
  include: oneOrMany(text).optional().describe("Globs that narrow the folder. Default: what git does not ignore."),
  exclude: oneOrMany(text).optional().describe("Globs of files to leave out of the harness."),
  timeout: duration.prefault("120s").describe("How long one trial may run before it fails."),
  maxCalls: z.int().min(1).default(100).describe("The most model calls in one trial."),
  errorExitCodes: z
    .array(z.int().min(1).max(255))
    .default([])
    .describe("Exit codes that mean an infrastructure fault: the trial is retried, not scored."),
  env: z.array(text).default([]).describe("Names of the variables to pass to the harness. Nothing else is passed."),
});

const Evals = z.strictObject({
  cases: oneOrMany(text).describe("CSV, TSV, JSONL or JSON files, or globs, relative to this file."),
  columns: z
    .strictObject({ input: text, expected: text, id: text, group: text, split: text, must_pass: text })
    .partial()
    .default({})
    .describe("Which column plays which part, where the names do not say."),
  grade: oneOrMany(Grader)
    .prefault([{ type: "equals" }])
    .describe("A trial passes when every grader passes."),
  repeats: z.int().min(1).max(100).default(2).describe("Trials for each case."),
});

const Proposer = z.strictObject({
  model: Model.optional().describe("The model that writes patches. Default: the agent's."),
  command: text.optional().describe("Instead of a model: a command that edits a scratch copy, with a brief on stdin."),
  patches: z.int().min(1).max(50).default(4).describe("Patches to try in one cycle."),
  timeout: duration.prefault("15m").describe("How long one proposal may take."),
});

export const Config = z.strictObject({
  harness: Harness.describe("The agent's files and the command that runs them."),
  evals: Evals.describe("The cases and how they are graded."),
  model: Model.optional().describe("The agent's model. Leave it out when nothing calls one."),
  proposer: Proposer.prefault({}).describe("What writes the patches."),
  sandbox: z
    .union([SandboxKind.transform((kind) => ({ kind })), z.strictObject({ kind: SandboxKind.default("auto") })])
    .prefault("auto")
    .describe("Where trials run. auto picks a sandbox that isolates; process isolates nothing."),
  concurrency: z.int().min(1).max(256).default(8).describe("Trials that run at once."),
  gate: z
    .strictObject({
      policy: z.literal("certified").default("certified"),
      objective: z.literal("score").default("score"),
    })
    .prefault({})
    .describe("What a stack of patches must show on the holdout."),
  promotion: z.literal("auto").default("auto").describe("What passes the gate goes live at once."),
  budget: z
    .strictObject({
      usd: z.number().positive().describe("Dollars of model calls. Every model needs a price."),
      trials: z.int().min(1).describe("Runs of the harness."),
      time: duration.describe("Wall-clock time, such as 2h."),
    })
    .partial()
    .default({})
    .describe("Limits for one cycle. The first that is reached stops it."),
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
