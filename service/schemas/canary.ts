import { z } from "@hono/zod-openapi";
import { QUANTITIES } from "../../core/production/keys.ts";
import { MEASURES } from "../../core/production/reading.ts";
import { instant, maybeText, orNull } from "./fields.ts";

const Estimate = z.object({
  mean: z.number().describe("For a request. A key's many requests weigh less than four keys."),
  keys: z.int(),
  interval: z.array(z.number()).nullable().describe("A score's 95% interval."),
});
const Evidence = z.object({ evidence: z.number(), threshold: z.number() });
const Counts = z.object({ keys: z.int(), traces: z.int(), outcomes: z.int() });

const Measure = z
  .object({
    measure: z.enum(MEASURES),
    unit: z.enum(QUANTITIES),
    limit: z.number().describe("The score's margin, or the rise that is allowed, as a part of 1."),
    stable: orNull(Estimate),
    new: orNull(Estimate),
    harm: Evidence.describe("That the score is lower, or the cost or latency over its limit."),
    safety: Evidence.describe("That it is within its limit."),
    standing: z.enum(["harmful", "safe", "open", "unreported"]),
  })
  .openapi("CanaryMeasure");

export const CanaryOutcome = z.enum(["completed", "rolled-back", "superseded", "overruled"]);

export const Canary = z
  .object({
    number: z.int(),
    version: z.string(),
    stable: z.string().describe("What all other callers get."),
    share: z.number(),
    startedAt: instant,
    earliestAt: instant.describe("It completes no sooner."),
    deadline: instant,
    atDeadline: z.enum(["complete", "rollback"]),
    keyed: z.boolean().nullable().describe("Whether the traces name their keys. Those that do not are then left out."),
    counts: orNull(z.object({ stable: Counts, new: Counts })),
    measures: z.array(Measure),
    held: maybeText.describe("Set while too few of the new version's keys report for it to complete."),
    outcome: orNull(CanaryOutcome).describe("Null while it runs."),
    endedBy: orNull(z.enum(["evidence", "deadline", "person", "version"])),
    reason: maybeText,
    endedAt: orNull(instant),
  })
  .openapi("Canary");

export const canaryFields = {
  canary: orNull(
    Canary.extend({ watched: z.boolean().describe("Whether `ratchet serve` is running. Without it nothing ends it.") }),
  ),
  pastCanaries: z.array(Canary).describe("The last 20, newest first."),
};

export const Trigger = z
  .object({
    newFailures: z.int().describe("Since the last cycle began."),
    failures: z.int().nullable(),
    rise: z.number().nullable(),
    met: maybeText.describe("Why a cycle is called for, if one is."),
    coolsUntil: orNull(instant),
    held: maybeText.describe("What else keeps it from starting one."),
    served: z.boolean(),
    last: orNull(z.object({ cycle: z.string(), kind: z.enum(["failures", "rise"]), reason: z.string() })),
  })
  .openapi("Trigger");
