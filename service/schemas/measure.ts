import { z } from "@hono/zod-openapi";
import { SHARE_VERDICTS } from "../../core/measure/share.ts";
import { instant, maybeText, orNull, texts } from "./fields.ts";
import { Delivery, Score, Spend, scoreFields, usageFields } from "./records.ts";

const TrialCost = z.object({ ...usageFields, ms: z.number() }).openapi("TrialCost");

export const Comparison = z
  .object({
    split: z.string(),
    cases: z.int().describe("Those that both sides have a score for."),
    units: z.int().describe("Duplicates, and the cases of one group, are one unit. Each unit weighs the same."),
    unscored: z.int(),
    before: Score,
    after: Score,
    gain: z.number().describe("From −1 to 1."),
    interval: scoreFields.interval,
    better: z.int(),
    worse: z.int(),
    cost: z.object({ before: TrialCost, after: TrialCost }).describe("The agent's own, for one trial."),
  })
  .openapi("Comparison");

export const Control = z
  .object({
    ...Comparison.shape,
    flipped: z.int().describe("The cases that both passed and failed."),
    varied: z.int().describe("The cases whose score changed at all."),
    disagreement: Score,
    noise: z.number().describe("A gain or loss up to this size can be luck."),
    gate: z.object({ split: z.string(), units: z.int(), passed: z.boolean(), evidence: z.number(), alpha: z.number() }),
  })
  .openapi("Control");

const measurement = {
  version: z.string(),
  model: maybeText,
  repeats: z.int(),
  spend: Spend,
  replay: z.boolean(),
  at: instant,
};

const Share = z
  .object({
    patch: z.string(),
    title: z.string(),
    verdict: z.enum(SHARE_VERDICTS),
    reason: z.string(),
    comparison: orNull(Comparison).describe("`before` is the version without the patch."),
  })
  .openapi("Share");

const Ablation = z
  .object({ ...measurement, split: z.string(), margin: z.number(), shares: z.array(Share) })
  .openapi("Ablation");

export const AblateResult = z
  .object({
    ...Ablation.shape,
    later: z.array(Ablation).describe("The measurements that followed removals."),
    removed: z.array(
      z.object({ patch: z.string(), version: z.string(), unstaged: texts, deliveries: z.array(Delivery) }),
    ),
    live: z.string(),
  })
  .openapi("AblateResult");

export const SealedOpening = z
  .object({ versions: texts, command: z.enum(["eval", "report"]).optional(), at: instant })
  .openapi("SealedOpening");

export const SealedReport = z
  .object({
    ...measurement,
    against: z.string(),
    comparison: Comparison,
    earlierOpenings: z.array(SealedOpening).describe("With any of these, the gain may read high."),
    edits: texts.describe("The hand edits between the two versions."),
    cycleSpend: Spend,
  })
  .openapi("SealedReport");

export const Measures = z
  .object({
    ablations: z.array(Ablation),
    sealedReports: z.array(SealedReport),
    sealedOpenings: z.array(SealedOpening),
  })
  .openapi("Measures");
