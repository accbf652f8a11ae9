import { z } from "@hono/zod-openapi";
import { BLAMES, COMPONENTS, TRENDS } from "../../core/records.ts";
import { instant, maybeText, texts } from "./fields.ts";

const Quote = z
  .object({
    quote: z.string(),
    trace: z.string().describe("The id of a trial or of an imported trace."),
    step: z.int().nullable().describe("From 1. Null for words outside the steps, such as the grader's reason."),
    caseId: z.string().optional().describe("Left out for an imported trace, as is trial."),
    trial: z.string().optional(),
  })
  .openapi("Quote");

const standingFields = {
  mining: z.string().describe("A cycle's id, or one such as m1 for a run of mine."),
  cycle: maybeText,
  count: z.int().describe("The failed train cases and imported traces that it explains."),
  counted: z.object({
    train: z.int(),
    imported: z.int(),
    read: z.int().describe("How many of them the miner read and put here. The rest were matched with no model."),
  }),
  trend: z.enum(TRENDS),
};

export const weaknessFields = {
  id: z.string().describe("Stays the same from one mining to the next."),
  title: z.string(),
  cause: z.string(),
  component: z.enum(COMPONENTS),
  blame: z.enum(BLAMES).describe("Only what the harness is to blame for gets a patch."),
  files: texts.describe("The files of the harness to look at."),
  ...standingFields,
  evidence: z.array(Quote),
  contrast: texts.describe("The ids of passing trials and traces that are like its failures."),
};
export const Weakness = z.object(weaknessFields).openapi("Weakness");

export const Sighting = z
  .object({
    ...standingFields,
    at: instant,
    of: z.int().nullable().describe("All the failures that the mining looked at."),
  })
  .openapi("Sighting");
