import { z } from "@hono/zod-openapi";
import { maybeText, orNull, texts } from "../fields.ts";
import { Patch, Score, versionFields } from "../records.ts";
import { Cost, Diff, decisions, Frame, Gate, GateDetails, heldOutNote, Paging } from "./parts.ts";

export const Setting = z
  .object({ id: z.string(), label: z.string(), model: maybeText, replay: z.boolean() })
  .describe("A model, graders, run settings and train cases. Scores can be compared only within one.")
  .openapi("Setting");

const standingFields = {
  setting: maybeText.describe("Null when it has not run on train."),
  train: orNull(Score),
  trainFrom: orNull(z.enum(["eval", "screen"])).describe("A screen picks its winner, whose score there may read high."),
  holdout: orNull(Score).describe("From `ratchet eval`, or else from a gate test."),
  holdoutFrom: orNull(z.enum(["eval", "gate"])).describe(
    "A gate test stops when it is ahead, so its score reads high.",
  ),
  cost: orNull(Cost).describe("For one train case."),
};

export const Standing = z.object({ ...versionFields, ...standingFields }).openapi("Standing");

const VersionRow = z
  .object({
    ...versionFields,
    ...standingFields,
    inLineage: z.boolean().describe("It is the live version or one of its ancestors."),
    decisions,
  })
  .openapi("VersionRow");

const Heatmap = z
  .object({
    split: z.string(),
    versions: texts.describe("The columns, oldest first."),
    rows: z
      .array(
        z.object({
          id: z.string(),
          input: z.string().describe("Shortened."),
          cells: z.array(orNull(z.object({ score: z.number(), trial: z.string() }))),
        }),
      )
      .describe("The cases whose score changed come first, then those that fail."),
    paging: Paging,
  })
  .openapi("Heatmap");

export const VersionsPage = z
  .object({
    frame: Frame,
    versions: z.array(VersionRow).describe("The newest first."),
    paging: Paging,
    settings: z.array(Setting),
    mixed: maybeText.describe("Set when the scores come from more than one setting."),
    heatmap: Heatmap,
    holdout: orNull(z.object({ note: heldOutNote, heatmap: Heatmap })),
  })
  .openapi("VersionsPage");

export const VersionPage = z
  .object({
    frame: Frame,
    version: VersionRow,
    settings: z.array(Setting),
    patches: z.array(Patch),
    diff: Diff.describe("Against its parent."),
    gate: orNull(Gate),
    holdout: orNull(GateDetails),
    shares: z
      .array(z.object({ patch: z.string(), title: z.string(), verdict: z.string(), reason: z.string() }))
      .describe("What the last `ablate` of it found."),
  })
  .openapi("VersionPage");

export const DiffPage = z
  .object({
    frame: Frame,
    from: maybeText,
    to: maybeText.describe("Null when there is no version yet."),
    diff: Diff,
    versions: z.int().describe("They are v1 up to this number."),
  })
  .openapi("DiffPage");
