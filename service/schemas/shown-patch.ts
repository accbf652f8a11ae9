import { z } from "@hono/zod-openapi";
import { COMPONENTS } from "../../core/records.ts";
import { maybeText, orNull, texts } from "./fields.ts";
import { Certificate, costFields, patchFields } from "./records.ts";
import { Weakness } from "./weakness.ts";

const Screen = z.object({
  staged: z.boolean(),
  stoppedEarly: z.boolean(),
  pairs: z.int(),
  gain: z.number(),
  t: z.number().nullable(),
  cases: z.int(),
  fixed: texts,
  broken: texts,
  cost: z.object(costFields).optional(),
  outdated: z.boolean().optional(),
});

const Prediction = z.object({
  fixes: z.string(),
  risks: z.string(),
  fixCases: texts.optional().describe("Of the train cases that its author was shown."),
  breakCases: texts.optional(),
  fixShare: z.number().optional().describe("Of the failing train cases that its author was not shown, from 0 to 1."),
  breakShare: z.number().optional().describe("Of the passing ones."),
});

const ShareScore = z.object({
  predicted: z.number(),
  changed: z.int(),
  of: z.int().describe("The failing, or the passing, train cases that it ran on and its author was not shown."),
  interval: z.array(z.number()).length(2).describe("The 95% interval of changed / of."),
  verdict: z.enum(["held", "too-high", "too-low"]),
});

const PredictionScore = z.object({
  fixes: orNull(ShareScore),
  breaks: orNull(ShareScore),
  cases: z.array(
    z.object({
      id: z.string(),
      predicted: z.enum(["fixed", "broken"]),
      outcome: orNull(z.enum(["fixed", "broken", "unchanged"])).describe("Null when the patch has not run on it."),
    }),
  ),
  right: z.int(),
  scored: z.int().describe("The shares and the named cases that have an outcome."),
});

export const ShownPatch = z
  .object({
    type: z.literal("patch"),
    ...patchFields,
    diff: z.string(),
    component: orNull(z.enum(COMPONENTS)),
    mechanism: maybeText,
    repair: orNull(z.object({ of: maybeText, error: z.string() })).describe(
      "Set for a second try, with the first one's error.",
    ),
    repairedBy: maybeText,
    prediction: orNull(Prediction),
    predictionScore: orNull(PredictionScore),
    answers: orNull(Weakness),
    screen: orNull(Screen),
    certificate: orNull(Certificate),
    replay: z.boolean(),
  })
  .openapi("ShownPatch");
