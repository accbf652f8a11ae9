import { z } from "@hono/zod-openapi";
import { PATCH_STATUSES } from "../../../core/records.ts";
import { maybeText, orNull } from "../fields.ts";
import { patchFields, Stage } from "../records.ts";
import { ShownPatch } from "../shown-patch.ts";
import { Weakness } from "../weakness.ts";
import { Changes, Cost, Diff, decisions, Frame, Gate, GateDetails, Paging, Tone } from "./parts.ts";

export const PatchRow = z
  .object({
    ...patchFields,
    component: maybeText,
    mechanism: maybeText,
    screen: orNull(
      z.object({
        gain: z.number(),
        cases: z.int(),
        fixed: z.int(),
        broken: z.int(),
        costChange: z.number().nullable().describe("As a share, under objective: cost."),
      }),
    ).describe("On train."),
    replay: z.boolean(),
  })
  .openapi("PatchRow");

export const PatchesPage = z
  .object({
    frame: Frame,
    patches: z.array(PatchRow).describe("The newest first."),
    paging: Paging,
    statuses: z.array(z.object({ status: z.enum(PATCH_STATUSES), count: z.int() })),
    funnel: z
      .array(z.object({ stage: Stage, reached: z.int(), fell: z.int(), waiting: z.int() }))
      .describe("In order. Like `statuses` and `promoted`, it takes no notice of the filters `status` and `stage`."),
    promoted: z.int().describe("Those that went live, also if they were rolled back later."),
    total: z.int().describe("With no filter."),
  })
  .openapi("PatchesPage");

export const PatchPage = z
  .object({
    frame: Frame,
    patch: PatchRow,
    verdict: z.object({ tone: Tone, sentence: z.string() }),
    diff: Diff,
    weakness: orNull(Weakness),
    prediction: ShownPatch.shape.prediction,
    predictionScore: ShownPatch.shape.predictionScore,
    predictionSummary: maybeText,
    screenSummary: maybeText,
    train: orNull(Changes),
    cost: orNull(z.object({ before: Cost, after: Cost })).describe("Of one of those train cases, on average."),
    gate: orNull(Gate),
    holdout: orNull(GateDetails),
    repair: ShownPatch.shape.repair,
    repairedBy: maybeText,
    share: orNull(z.object({ version: z.string(), verdict: z.string(), reason: z.string() })).describe(
      "What the last `ablate` found.",
    ),
    stale: maybeText.describe("Why its approval can no longer be given."),
    decisions,
  })
  .openapi("PatchPage");
