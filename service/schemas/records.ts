import { z } from "@hono/zod-openapi";
import { PATCH_STATUSES } from "../../core/records.ts";
import { instant, maybeText, orNull, texts } from "./fields.ts";
import { Weakness } from "./weakness.ts";

export const Split = z.enum(["train", "holdout", "sealed"]);
export const Stage = z.enum(["check", "screen", "gate", "guardrail", "review"]);
const Policy = z.enum(["certified", "no-regression"]);
const Measure = z.enum(["usd", "tokens"]).describe("Tokens stand in when a model has no price.");
export const Outcome = z.enum([
  "promoted",
  "awaiting-approval",
  "inconclusive",
  "no-improvement",
  "nothing-to-fix",
  "budget-exhausted",
  "cancelled",
  "failed",
]);

export const Case = z
  .object({
    id: z.string(),
    input: z.string(),
    expected: maybeText,
    split: Split,
    group: z.string().optional(),
    mustPass: z.boolean(),
    vars: z.record(z.string(), z.string()),
    moved: z.object({ from: Split, why: z.string() }).optional(),
  })
  .openapi("Case");

export const scoreFields = {
  split: z.string(),
  score: z.number(),
  cases: z.int(),
  interval: z.array(z.number()).length(2).describe("The 95% interval."),
};
export const Score = z.object(scoreFields).openapi("Score");

export const usageFields = { usd: z.number(), inputTokens: z.number(), outputTokens: z.number() };
export const Spend = z.object({ ...usageFields, trials: z.int(), ms: z.number() }).openapi("Spend");

export const progressFields = {
  label: z.string(),
  trials: z.object({ done: z.int(), total: z.int().describe("The most that this step may need.") }).optional(),
  spend: Spend,
};

export const patchFields = {
  id: z.string(),
  title: z.string(),
  status: z.enum(PATCH_STATUSES),
  stage: orNull(Stage).describe("Where it was rejected."),
  reason: maybeText,
  cycle: z.string(),
  source: z.string(),
  weakness: maybeText,
  version: maybeText,
  at: instant,
};
export const Patch = z.object(patchFields).openapi("Patch");

export const versionFields = {
  version: z.string(),
  live: z.boolean(),
  origin: z.enum(["initial", "cycle", "edit", "revert", "forced"]),
  certified: z.boolean(),
  policy: orNull(Policy).describe("The policy whose test it passed."),
  title: z.string(),
  parent: maybeText,
  patches: texts,
  displaced: texts,
  reverts: texts,
  approved: z.boolean(),
  message: maybeText,
  replay: z.boolean(),
  at: instant,
};
export const Version = z.object(versionFields).openapi("Version");

export const Delivery = z
  .object({
    step: z.enum(["onPromote", "onRollback", "pr"]),
    version: z.string(),
    ok: z.boolean().nullable().describe("Null until it has finished."),
    detail: z.string(),
    at: instant.nullable(),
  })
  .openapi("Delivery");

export const costFields = { measure: Measure, before: z.number(), after: z.number() };

const testFields = {
  passed: z.boolean(),
  evidence: z.number().describe("0 under no-regression."),
  alpha: z.number().describe("0 under no-regression, which promises no error rate."),
  before: Score,
  after: Score,
  cost: z
    .object({ ...costFields, margin: z.number(), cheaper: z.number().optional(), noWorse: z.number().optional() })
    .optional()
    .describe("Under objective: cost, the mean cost of a case, and the evidence for each claim."),
};

const Check = z.object({
  kind: z.enum(["must_pass", "slices", "cost", "latency"]),
  passed: z.boolean(),
  text: z.string(),
  before: z.number().optional(),
  after: z.number().optional(),
});
const CostRule = z.object({
  version: z.int(),
  bets: z.array(z.number()),
  fullSaving: z.number(),
  giveUpAfter: z.number(),
});
const share = z.number().optional();

export const Certificate = z
  .object({
    ...testFields,
    number: z.int(),
    cycle: z.string(),
    live: z.string(),
    patches: texts,
    rule: z.object({ version: z.int(), bets: z.array(z.number()), giveUpAfter: z.number(), units: z.int().optional() }),
    seed: z.string(),
    repeats: z.int(),
    liveTree: z.string(),
    stackTree: z.string(),
    alphaSpent: z.number(),
    gaveUp: z.boolean(),
    leftOut: z.int().optional().describe("The units that errors left without a difference."),
    errorProne: z
      .enum(["live", "stack"])
      .optional()
      .describe("Errors struck this side more, so the differences take each at its worst for the stack."),
    differences: z.array(z.number()),
    policy: Policy,
    objective: z.enum(["score", "cost"]),
    certified: z.boolean(),
    summary: z.string().describe("The verdict's figures in words, under any policy."),
    costTerms: z.object({ margin: z.number(), measure: Measure, rule: CostRule }).optional(),
    costs: z
      .array(z.array(z.number()))
      .optional()
      .describe("Each difference's costs: the live version's, the stack's."),
    train: z.object({ before: Score, after: Score, differences: z.array(z.number()) }).optional(),
    limits: z.object({ version: z.int(), measure: Measure, cost: share, latency: share, sliceDrop: share }).optional(),
    guardrails: z.array(Check).optional().describe("They are asked only about a stack that has won."),
    veto: z.string().optional(),
    replay: z.boolean(),
  })
  .openapi("Certificate");

export const cycleFields = {
  id: z.string(),
  kind: z.enum(["run", "gate", "submit"]),
  scheduled: z.boolean(),
  trigger: orNull(z.object({ kind: z.enum(["failures", "rise"]), reason: z.string() })),
  outcome: orNull(Outcome).describe("Null while it is open."),
  reason: maybeText,
  base: maybeText,
  version: maybeText,
  baseline: orNull(Score),
  suite: maybeText.describe(
    "The scores of two cycles can be compared only if this is the same. Null for one that was cut off.",
  ),
  weaknesses: z.array(Weakness),
  patches: z.array(Patch),
  rehearsal: orNull(
    z.object({
      ...testFields,
      policy: Policy.optional(),
      effect: z
        .object({ gain: z.number(), variance: z.number() })
        .optional()
        .describe("Of the paired differences on train."),
    }),
  ),
  certificate: orNull(Certificate),
  notes: texts,
  spend: Spend,
  replay: z.boolean(),
  startedAt: instant,
  endedAt: instant.nullable(),
};
export const Cycle = z.object(cycleFields).openapi("Cycle");
