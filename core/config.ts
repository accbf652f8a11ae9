import parseDuration from "parse-duration";
import { z } from "zod";

const text = z.string().trim().min(1);
const oneOrMany = <T extends z.ZodType>(item: T) =>
  z.union([item, z.array(item).min(1)]).transform((value) => (Array.isArray(value) ? value : [value]) as z.output<T>[]);

/** `90s`, `2h`, `1h 30m` or a number of seconds, as milliseconds. */
const duration = z.union([z.number(), z.string()]).transform((value, context) => {
  const ms = /^\s*[\d.]+\s*$/.test(String(value)) ? Number(value) * 1000 : parseDuration(String(value));
  if (ms && ms > 0) return Math.ceil(ms);
  context.addIssue({ code: "custom", message: "write a duration such as 90s, 5m or 2h" });
  return z.NEVER;
});

const Model = z.strictObject({
  name: text,
  baseUrl: z.url({ protocol: /^https?$/ }).optional(),
  apiKeyEnv: text.optional(),
  price: z.strictObject({ input: z.number().min(0), output: z.number().min(0) }).optional(),
  maxOutputTokens: z.int().min(1).default(8192),
});
export type ModelConfig = z.output<typeof Model>;

const Grader = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("equals"), value: z.string().optional() }),
  z.strictObject({ type: z.literal("contains"), value: z.string().optional() }),
  z.strictObject({ type: z.literal("number"), value: z.string().optional(), tolerance: z.number().min(0).optional() }),
]);
export type GraderConfig = z.output<typeof Grader>;

const SandboxKind = z.enum(["auto", "bubblewrap", "process"]);
export type SandboxKind = z.output<typeof SandboxKind>;

export const Config = z.strictObject({
  harness: z.strictObject({
    path: text,
    command: text,
    editable: oneOrMany(text).optional(),
    include: oneOrMany(text).optional(),
    exclude: oneOrMany(text).optional(),
    timeout: duration.prefault("120s"),
    maxCalls: z.int().min(1).default(100),
    errorExitCodes: z.array(z.int().min(1).max(255)).default([]),
    env: z.array(text).default([]),
  }),
  evals: z.strictObject({
    cases: oneOrMany(text),
    columns: z
      .strictObject({ input: text, expected: text, id: text, group: text, split: text, must_pass: text })
      .partial()
      .default({}),
    grade: oneOrMany(Grader).prefault([{ type: "equals" }]),
    repeats: z.int().min(1).max(100).default(2),
  }),
  model: Model.optional(),
  proposer: z
    .strictObject({
      model: Model.optional(),
      command: text.optional(),
      patches: z.int().min(1).max(50).default(4),
      timeout: duration.prefault("15m"),
    })
    .prefault({}),
  sandbox: z
    .union([SandboxKind.transform((kind) => ({ kind })), z.strictObject({ kind: SandboxKind.default("auto") })])
    .prefault("auto"),
  concurrency: z.int().min(1).max(256).default(8),
  gate: z
    .strictObject({
      policy: z.literal("certified").default("certified"),
      objective: z.literal("score").default("score"),
    })
    .prefault({}),
  promotion: z.literal("auto").default("auto"),
  budget: z
    .strictObject({ usd: z.number().positive(), trials: z.int().min(1), time: duration })
    .partial()
    .default({}),
  recording: z.strictObject({ file: text, mode: z.enum(["record", "replay"]) }).optional(),
});
/** Plain JSON, so a cycle can store it. Durations are in milliseconds; paths are relative to the config. */
export type Config = z.output<typeof Config>;
