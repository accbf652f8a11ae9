import { z } from "@hono/zod-openapi";
import { maybeText, orNull, texts } from "../fields.ts";
import { Score } from "../records.ts";

export const Frame = z
  .object({
    project: z.string().describe("The name of the project's folder."),
    revision: z.int().describe("Of the ledger. /api/events?after= goes on from here."),
    live: maybeText,
    running: maybeText.describe("The open cycle."),
    awaitingApproval: z.int(),
    replay: z.boolean().describe("The latest cycle replayed recorded model calls."),
  })
  .openapi("Frame");

export const Paging = z
  .object({ page: z.int().describe("From 1."), pages: z.int(), size: z.int(), total: z.int() })
  .openapi("Paging");

export const Tone = z.enum(["good", "bad", "waiting", "neutral"]);

export const Decision = z
  .object({
    kind: z.enum([
      "approve",
      "reject",
      "promote",
      "revert",
      "rollback",
      "run",
      "cancel",
      "pause",
      "resume",
      "complete",
      "abort",
    ]),
    label: z.string(),
    confirm: z.string().describe("What will happen, for the person to confirm."),
    path: z.string().describe("POST `body` to it."),
    body: z.record(z.string(), z.unknown()),
    takesMessage: z.boolean().describe("Whether the body may also hold a `message` that is not empty."),
  })
  .openapi("Decision");
export const decisions = z.array(Decision).describe("Those that are open now, the usual one first.");

export const Diff = z
  .object({
    text: z.string().describe("In git's format, with whole files only. With no `files`, a diff that did not apply."),
    files: z.array(z.object({ path: z.string(), added: z.int(), removed: z.int(), shown: z.boolean() })),
    added: z.int(),
    removed: z.int(),
    leftOut: maybeText.describe("What is not shown, and the command that shows it."),
  })
  .openapi("Diff");

export const Cost = z.object({ usd: z.number(), tokens: z.number(), ms: z.number() });

const CaseSide = z.object({ score: z.number(), trial: z.string(), reason: z.string() });
const CaseChange = z
  .object({
    id: z.string(),
    input: z.string().describe("Shortened."),
    shown: z.boolean().describe("The proposer saw it, so the screen left it out."),
    before: CaseSide,
    after: CaseSide,
  })
  .openapi("CaseChange");

export const Changes = z
  .object({
    before: Score,
    after: Score,
    counts: z.object({ fixed: z.int(), broken: z.int(), unchanged: z.int() }),
    fixed: z.array(CaseChange).describe("The first of them, as with `broken`."),
    broken: z.array(CaseChange),
  })
  .openapi("Changes");

export const heldOutNote = z.string().describe("Why it is folded away.");

export const Gate = z
  .object({
    number: z.int(),
    cycle: z.string(),
    against: z.string().describe("The version that was live."),
    patches: texts.describe("Those that were tested together."),
    policy: z.enum(["certified", "no-regression"]),
    objective: z.enum(["score", "cost"]),
    standing: z.enum(["passed", "not passed", "vetoed"]),
    summary: z.string(),
    before: Score,
    after: Score.describe("It reads high, since a test stops when it is ahead."),
    alpha: z.number(),
    evidence: z.number(),
    threshold: z.number().nullable().describe("What each curve has to reach. Null under no-regression."),
    curves: z
      .array(z.object({ label: z.string(), points: z.array(z.object({ units: z.int(), evidence: z.number() })) }))
      .describe("One; two under objective: cost; none under no-regression. Each begins at 1. Use a log scale."),
    guardrails: z.array(z.object({ kind: z.string(), passed: z.boolean() })),
    replay: z.boolean(),
  })
  .openapi("Gate");

export const GateDetails = z
  .object({
    note: heldOutNote,
    changes: orNull(Changes),
    guardrails: texts.describe("What each found. These may name a holdout case or tag."),
  })
  .openapi("GateDetails");
