import { z } from "@hono/zod-openapi";
import { instant, maybeText, orNull, Problem, texts } from "./fields.ts";
import { AblateResult, Comparison, Control, SealedOpening, SealedReport } from "./measure.ts";
import { MineResult } from "./mining.ts";
import { Cycle, Delivery, progressFields, Score, Spend, scoreFields } from "./records.ts";
import { Validation } from "./validation.ts";

export const RunResult = z
  .object({
    cycles: z.array(Cycle),
    live: maybeText,
    staged: texts,
    deliveries: z.array(Delivery),
    canary: maybeText.describe("The version that only a share of users gets so far."),
    replay: z.boolean(),
    error: z.object(Problem.shape).optional().describe("Set when the last cycle failed."),
  })
  .openapi("RunResult");

export const EvalResult = z
  .object({
    ref: z.string(),
    ...scoreFields,
    scored: z.int().describe("The cases that the score rests on. One with nothing but errors is not among them."),
    splits: z.array(Score),
    trials: z.int(),
    passed: z.int(),
    failed: z.int(),
    errors: z.int(),
    cached: z.int(),
    failures: z.array(z.object({ trial: z.string(), case: z.string(), status: z.string(), reason: z.string() })),
    model: z.string().optional().describe("Set when another model than the configured one was asked for."),
    against: z
      .object({ ref: z.string(), ...Comparison.shape, cached: z.int() })
      .optional()
      .describe("Its `before` is that ref's."),
    control: Control.optional(),
    earlierOpenings: z.array(SealedOpening).optional().describe("Set on the sealed split."),
    spend: Spend,
    outage: z.string().optional().describe("Set when the provider or the sandbox was down, and the run was cut short."),
    replay: z.boolean(),
  })
  .openapi("EvalResult");

const JOB_KINDS = ["run", "submit", "gate", "eval", "validate", "mine", "ablate", "report"] as const;
export type JobKind = (typeof JOB_KINDS)[number];

export const JobResult = z.union([RunResult, EvalResult, Validation, MineResult, AblateResult, SealedReport]);

export const Job = z
  .object({
    id: z.string(),
    kind: z.enum(JOB_KINDS),
    status: z.enum(["running", "done", "failed"]).describe("A job that is done has a result; a failed one, an error."),
    startedAt: instant,
    endedAt: instant.nullable(),
    progress: orNull(z.object(progressFields)),
    lines: texts.describe("The last of what the command would have said on stderr."),
    result: orNull(JobResult),
    error: orNull(Problem),
  })
  .openapi("Job");
