import { z } from "@hono/zod-openapi";
import { SIGNAL_KINDS } from "../../../core/traces/signals/signal.ts";
import { instant, maybeText, orNull } from "../fields.ts";
import { usageFields } from "../records.ts";
import { Frame, heldOutNote, Paging } from "./parts.ts";

const Signal = z.object({ kind: z.enum(SIGNAL_KINDS), step: z.int(), detail: z.string() });
const Usage = z.object(usageFields);

export const TracesPage = z
  .object({
    frame: Frame,
    traces: z
      .array(
        z.object({
          id: z.string(),
          source: z.string(),
          format: z.string(),
          at: instant.nullable(),
          version: maybeText,
          outcome: orNull(z.enum(["pass", "fail"])),
          reason: maybeText,
          rank: z.number().describe("The higher, the more worth reading."),
          signals: z.array(Signal.extend({ count: z.int() })).describe("The first of each kind."),
        }),
      )
      .describe("Those most worth reading first."),
    paging: Paging,
    total: z.int().describe("With no filter."),
  })
  .openapi("TracesPage");

const Step = z
  .object({
    number: z.int().describe("From 1."),
    kind: z.enum(["system", "user", "assistant", "tool", "error"]),
    text: z.string().describe("Empty for a tool call, and for a reply that only calls tools."),
    reasoning: z.string().optional(),
    tool: z.object({ name: z.string(), arguments: z.string(), result: maybeText, failed: z.boolean() }).optional(),
    agent: z.string().optional().describe("The sub-agent that took it."),
    model: z.string().optional(),
    usage: Usage.optional(),
    ms: z.number().optional(),
    signals: z.array(Signal),
    clipped: z.int().describe("The characters that were left out. `?whole=` gives more of one step."),
  })
  .openapi("StepView");

const TraceView = z
  .object({
    id: z.string(),
    kind: z.enum(["trial", "imported"]),
    title: z.string().describe("The case's id, or the imported trace's source."),
    split: orNull(z.enum(["train", "holdout"])),
    version: maybeText,
    patch: maybeText.describe("The patch whose tree it ran on."),
    cycle: maybeText,
    status: orNull(z.enum(["pass", "fail", "error"])),
    score: z.number().nullable(),
    reason: maybeText,
    expected: maybeText,
    cutOff: orNull(z.enum(["limit", "crash", "interrupted"])),
    usage: Usage,
    ms: z.number().nullable(),
    toolCalls: z.int(),
    signals: z.array(Signal),
    steps: z.array(Step),
    paging: Paging,
    replay: z.boolean(),
    pruned: z.string().optional().describe("Says that `gc` has emptied it."),
  })
  .openapi("TraceView");

const folded = heldOutNote.nullable().describe("Set for a holdout case: fold the whole page away behind this note.");

export const TracePage = z.object({ frame: Frame, trace: TraceView, holdout: folded }).openapi("TracePage");

export const ComparePage = z
  .object({
    frame: Frame,
    before: TraceView,
    after: TraceView,
    sameCase: z.boolean(),
    firstDifference: z.int().nullable().describe("The first step, other than a system one, at which they part."),
    paging: Paging.describe("That of the longer."),
    holdout: folded,
  })
  .openapi("ComparePage");
