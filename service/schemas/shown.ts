import { z } from "@hono/zod-openapi";
import { instant, maybeText, orNull, texts } from "./fields.ts";
import { ShownWeakness } from "./mining.ts";
import { Certificate, cycleFields, Split, usageFields, versionFields } from "./records.ts";
import { ShownPatch } from "./shown-patch.ts";
import { ShownTrace, Signal, Step } from "./traces.ts";

export const ShownVersion = z
  .object({
    type: z.literal("version"),
    ...versionFields,
    certificate: orNull(Certificate),
    files: texts,
    rollbacks: z.array(z.object({ at: instant, message: maybeText })),
    diff: z.string(),
  })
  .openapi("ShownVersion");

export const ShownCycle = z.object({ type: z.literal("cycle"), ...cycleFields }).openapi("ShownCycle");

const Message = z.object({ role: z.string(), content: z.string() }).openapi("Message");

const ModelCall = z.object({
  messages: z.array(Message),
  reply: Message.optional(),
  error: z.object({ status: z.int(), message: z.string() }).optional(),
  usage: z.object(usageFields),
  ms: z.number(),
});

const ShownTrial = z
  .object({
    type: z.literal("trial"),
    id: z.string(),
    caseId: z.string(),
    split: Split,
    status: z.enum(["pass", "fail", "error"]),
    score: z.number().nullable(),
    ending: maybeText,
    reason: z.string(),
    usage: z.object(usageFields),
    ms: z.number(),
    trace: z.object({ input: z.string(), calls: z.array(ModelCall), output: z.string(), stderr: z.string() }),
    steps: z.array(Step),
    signals: z.array(Signal),
    pruned: maybeText.describe("The day on which `gc` emptied its trace."),
  })
  .openapi("ShownTrial");

export const Shown = z.discriminatedUnion("type", [
  ShownPatch,
  ShownVersion,
  ShownCycle,
  ShownWeakness,
  ShownTrial,
  ShownTrace,
]);
