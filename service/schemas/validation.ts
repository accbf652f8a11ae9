import { z } from "@hono/zod-openapi";
import { maybeText, texts } from "./fields.ts";

const provable = z.object({
  power: z.number().describe("The chance that a stack with such a gain passes its test."),
  alpha: z.number(),
  units: z.int(),
  agents: z.array(
    z.object({
      agent: z.enum(["measured", "quiet", "noisy"]),
      disagreement: z.number().describe("How often two runs disagree on a case."),
      gain: z.number().nullable(),
      trials: z.int().describe("The most that one test takes."),
      usd: z.number(),
    }),
  ),
});

const findings = z.object({
  cases: z.object({ train: z.int(), holdout: z.int(), sealed: z.int() }),
  sandbox: z.string(),
  model: maybeText,
  proposes: z.boolean(),
  editable: texts,
  trial: z.object({ id: z.string(), case: z.string(), status: z.string(), reason: z.string() }),
  forecast: z.object({ trials: z.number(), usd: z.number(), ms: z.number() }),
  smallestProvableGain: z.number().nullable(),
  provable: provable.nullable(),
  replay: z.boolean(),
});

const oracle = z.object({
  id: z.string(),
  hasSolution: z.boolean(),
  solution: z.number().nullable(),
  untouched: z.number().nullable(),
  reason: z.string(),
});

export const Validation = z
  .object({
    ok: z.boolean(),
    problems: texts,
    warnings: texts,
    oracle: z.array(oracle).optional(),
    ...findings.partial().shape,
  })
  .openapi("Validation");
