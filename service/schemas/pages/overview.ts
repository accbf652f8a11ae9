import { z } from "@hono/zod-openapi";
import { canaryFields, Trigger } from "../canary.ts";
import { instant, maybeText, orNull, texts } from "../fields.ts";
import { Patch, progressFields, Score, Version } from "../records.ts";
import { Schedule } from "../status.ts";
import { CycleRow } from "./cycles.ts";
import { decisions, Frame, heldOutNote } from "./parts.ts";
import { Setting, Standing } from "./versions.ts";

const Budget = z.object({
  period: z.enum(["cycle", "perDay", "perMonth"]),
  label: z.string(),
  usd: z.object({ spent: z.number(), limit: z.number().nullable() }),
  trials: z.object({ spent: z.int(), limit: z.int().nullable() }),
});

const SealedGain = z.object({
  version: z.string(),
  against: z.string(),
  before: Score,
  after: Score,
  gain: z.number(),
  interval: z.array(z.number()).length(2),
  earlierOpenings: z.int().describe("With any, the gain may read high."),
  replay: z.boolean(),
  at: instant,
});

export const OverviewPage = z
  .object({
    frame: Frame,
    next: orNull(z.object({ text: z.string(), command: maybeText })).describe("What the user should do next."),
    live: orNull(Version),
    delivered: maybeText.describe("The version that the harness folder holds."),
    deployed: maybeText,
    scores: z.array(Standing).describe("The latest versions, oldest first. Join two only if `setting` is the same."),
    versions: z.int(),
    settings: z.array(Setting),
    mixed: maybeText.describe("Set when the scores come from more than one setting."),
    awaitingApproval: z.array(Patch),
    staged: z.array(Patch),
    waiting: z.array(Patch).describe("The first of those that have yet to be screened."),
    waitingCount: z.int(),
    budgets: z.array(Budget).describe("`cycle` is the running cycle, or else the last."),
    spentUsd: z.number(),
    schedule: orNull(Schedule),
    running: orNull(z.object({ cycle: z.string(), host: z.boolean(), ...progressFields, lines: texts })),
    ...canaryFields,
    canaryDecisions: decisions,
    trigger: orNull(Trigger),
    lastCycle: orNull(CycleRow),
    warnings: texts,
    decisions,
    sealed: orNull(z.object({ note: heldOutNote, reports: z.array(SealedGain).describe("The newest first.") })),
  })
  .openapi("OverviewPage");
