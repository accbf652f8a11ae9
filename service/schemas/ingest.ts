import { z } from "@hono/zod-openapi";
import { JSON_TYPE, PROTOBUF_TYPE } from "../../adapters/otlp/encoding.ts";

export const MOST_OUTCOMES = 10_000;

/** Python sends None for what it does not have. */
const absent = <Schema extends z.ZodType>(schema: Schema) => schema.nullish().transform((value) => value ?? undefined);

export const Outcome = z
  .strictObject({
    traceId: z
      .string()
      .trim()
      .min(1)
      .max(200)
      .describe("The OTLP trace id in hex, the proxy's Ratchet-Trace, or any id of your own if there is no trace."),
    score: absent(z.number().min(0).max(1)).describe("From 0 to 1. Without `pass`, 0.5 or more passes."),
    pass: absent(z.boolean()),
    reason: absent(z.string()).describe("What the miner reads of a failure."),
    version: absent(z.string().max(200)).describe("The version that answered, unless the trace names it."),
    key: absent(z.union([z.string().max(2000), z.number().transform(String)])).describe(
      "The key by which that version was chosen, unless the trace names it. Only its hash is stored.",
    ),
  })
  .refine(({ score, pass }) => score !== undefined || pass !== undefined, "An outcome needs a score or a pass")
  .openapi("ReportedOutcome");

export const Outcomes = z.strictObject({ outcomes: z.array(Outcome).max(MOST_OUTCOMES) });

export const Accepted = z.object({ accepted: z.int() });

export const otlpContent = {
  [JSON_TYPE]: { schema: { type: "object" as const } },
  [PROTOBUF_TYPE]: { schema: {} },
};

export const REPORTING = { method: "post" as const, tags: ["ingest"] };
