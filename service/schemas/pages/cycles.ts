import { z } from "@hono/zod-openapi";
import { instant, maybeText, orNull, texts } from "../fields.ts";
import { Outcome, progressFields, Score, Spend } from "../records.ts";
import { Schedule } from "../status.ts";
import { decisions, Frame, Gate, GateDetails, Paging, Tone } from "./parts.ts";
import { PatchRow } from "./patches.ts";

export const CycleRow = z
  .object({
    id: z.string(),
    kind: z.enum(["run", "gate", "submit"]),
    scheduled: z.boolean(),
    triggered: z.boolean().describe("Failures in production started it."),
    outcome: orNull(Outcome).describe("Null while it is open."),
    tone: Tone,
    reason: maybeText,
    base: maybeText,
    version: maybeText,
    baseline: orNull(Score),
    patches: z.int(),
    spend: Spend,
    replay: z.boolean(),
    startedAt: instant,
    endedAt: instant.nullable(),
  })
  .openapi("CycleRow");

const running = orNull(z.object({ cycle: z.string(), host: z.boolean(), ...progressFields }));

export const CyclesPage = z
  .object({
    frame: Frame,
    cycles: z.array(CycleRow).describe("The newest first."),
    paging: Paging,
    schedule: orNull(Schedule),
    running,
    decisions,
  })
  .openapi("CyclesPage");

export const CyclePage = z
  .object({
    frame: Frame,
    cycle: CycleRow,
    timeline: z.array(
      z.object({
        at: instant,
        phase: z.enum(["sync", "baseline", "mine", "propose", "check", "screen", "gate", "promote", "review", "end"]),
        type: z.string().describe("The ledger event's."),
        tone: Tone,
        lines: texts,
        patch: maybeText,
        version: maybeText,
        weaknesses: texts,
      }),
    ),
    patches: z.array(PatchRow),
    gate: orNull(Gate),
    holdout: orNull(GateDetails),
    running,
    decisions,
  })
  .openapi("CyclePage");
