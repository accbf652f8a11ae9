import { z } from "@hono/zod-openapi";
import { texts } from "./fields.ts";
import { Patch, Spend } from "./records.ts";
import { Sighting, Weakness, weaknessFields } from "./weakness.ts";

export const ShownWeakness = z
  .object({
    type: z.literal("weakness"),
    ...weaknessFields,
    history: z.array(Sighting).describe("Oldest first."),
    patches: z.array(Patch),
  })
  .openapi("ShownWeakness");

export const MineResult = z
  .object({
    id: z.string().describe("Such as m1."),
    by: z.enum(["model", "signals"]).describe("What grouped the failures."),
    weaknesses: z.array(Weakness).describe("Those that a patch could mend, the largest first."),
    unfixable: z.array(Weakness).describe("Those that no patch can mend."),
    gone: z.array(Weakness).describe("Known weaknesses of which no failure is left."),
    failures: z.object({
      train: z.int(),
      imported: z.int(),
      read: z.int().describe("Those that the miner read."),
      unexplained: z.int().describe("Those that no weakness accounts for."),
    }),
    withheld: z.int().describe("Imported traces that were left out because they match a held-out case."),
    notes: texts,
    spend: Spend,
    replay: z.boolean(),
  })
  .openapi("MineResult");
