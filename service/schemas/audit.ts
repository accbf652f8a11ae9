import { z } from "@hono/zod-openapi";
import { texts } from "./fields.ts";

export const Verification = z
  .object({
    ok: z.boolean(),
    problems: texts,
    certificates: z.int(),
    versions: z.int(),
    patches: z.int(),
    trials: z.int(),
    committed: z.int().describe("The trials that a decision commits to."),
    pruned: z.int().describe("The trials of whose traces `gc` has left only the digest."),
    entries: z.int(),
    head: z.string().nullable().describe("The hash of the ledger's last entry."),
  })
  .openapi("Verification");

const ReplayedDecision = z.object({
  revision: z.int(),
  key: z.string(),
  summary: z.string(),
  result: z.enum(["same", "different", "input", "unchecked"]),
  detail: z.string().nullable().describe("Why it is not the same, or what it took as given."),
  difference: z
    .object({ field: z.string(), recorded: z.string(), derived: z.string() })
    .nullable()
    .describe("The first field that differs, with its values as JSON, shortened."),
});

export const Replay = z
  .object({
    ok: z.boolean().describe("No decision differs."),
    cycle: z.string(),
    outcome: z.string().nullable().describe("Null while it runs."),
    same: z.int(),
    different: z.int(),
    inputs: z.int(),
    unchecked: z.int(),
    otherRelease: texts.describe("How the release that ran the cycle differs from this one."),
    decisions: z.array(ReplayedDecision),
  })
  .openapi("Replay");
