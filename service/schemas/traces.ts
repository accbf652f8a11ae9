import { z } from "@hono/zod-openapi";
import { SIGNAL_KINDS } from "../../core/traces/signals/signal.ts";
import { orNull, texts } from "./fields.ts";
import { usageFields } from "./records.ts";

export const Signal = z
  .object({ kind: z.enum(SIGNAL_KINDS), step: z.int().describe("Counts from 1."), detail: z.string() })
  .openapi("Signal");

const timed = {
  at: z.number().optional().describe("Milliseconds since 1970."),
  ms: z.number().optional(),
  agent: z.string().optional().describe("The sub-agent that took it."),
};

export const Step = z
  .union([
    z.object({ kind: z.enum(["system", "user", "assistant", "error"]), text: z.string(), ...timed }),
    z.object({
      kind: z.literal("tool"),
      name: z.string(),
      arguments: z.string(),
      result: z.string().optional(),
      failed: z.boolean().optional(),
      ...timed,
    }),
  ])
  .openapi("Step");

const rankedFields = {
  id: z.string(),
  source: z.string().describe("Its file's name, and its id or position there."),
  score: z.number().describe("From its signals alone: the higher, the more worth reading."),
  signals: z.array(Signal),
  outcome: orNull(z.object({ status: z.enum(["pass", "fail"]), score: z.number(), reason: z.string() })),
  format: z.string(),
  at: timed.at,
  conversation: z.string().optional(),
  turns: z.int().optional().describe("How many traces of one conversation were joined into it."),
  version: z.string().optional(),
};

export const RankedTrace = z.object(rankedFields).openapi("RankedTrace");

export const ShownTrace = z
  .object({ type: z.literal("trace"), ...rankedFields, usage: z.object(usageFields).optional(), steps: z.array(Step) })
  .openapi("ShownTrace");

export const ImportReport = z
  .object({
    imported: z.int(),
    updated: z.int().describe("Known traces that gained steps or feedback."),
    duplicates: z.int(),
    skipped: z.int(),
    toolCalls: z.int().describe("Those that are new to the store."),
    formats: texts,
    reasons: z.array(z.object({ file: z.string(), place: z.string(), reason: z.string() })),
  })
  .openapi("ImportReport");

export const Drafts = z
  .object({
    drafted: z.int(),
    known: z.int().describe("Traces left out, since a case or another draft covers them."),
    cases: z.array(
      z.object({
        id: z.string(),
        input: z.string(),
        turns: texts.optional(),
        expected: z.string(),
        split: z.literal("train"),
      }),
    ),
  })
  .openapi("Drafts");
