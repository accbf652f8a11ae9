import { z } from "@hono/zod-openapi";
import { PERIODS } from "../../core/allowance.ts";
import { canaryFields, Trigger } from "./canary.ts";
import { instant, maybeText, orNull } from "./fields.ts";
import { Cycle, Delivery, Patch, progressFields, Version } from "./records.ts";

export const Schedule = z
  .object({
    cron: z.string(),
    timezone: z.string(),
    paused: z.boolean(),
    source: z.enum(["config", "command"]),
    nextRuns: z.array(instant),
    served: z.boolean().describe("Whether `ratchet serve` is running. Without it nothing fires."),
    skipped: orNull(z.object({ kind: z.string(), reason: z.string() })).describe("Why the last run started no cycle."),
    lastCycle: maybeText,
  })
  .openapi("Schedule");

const Amounts = z.object({ usd: z.number(), trials: z.int() });

export const Status = z
  .object({
    live: maybeText,
    version: orNull(Version),
    delivered: maybeText.describe("The version that the harness folder held at the last sync or `apply`."),
    edited: z.array(z.string()).describe("The harness files that were changed or removed since then."),
    deployed: maybeText.describe("The version that a hook last deployed."),
    deliveries: z.array(Delivery),
    pullRequest: orNull(z.object({ version: z.string(), branch: z.string(), url: z.string(), number: z.int() })),
    awaitingApproval: z.array(Patch),
    staged: z.array(Patch),
    waiting: z.array(Patch).describe("The patches that have yet to be screened."),
    running: orNull(z.object({ cycle: z.string(), host: z.boolean(), ...progressFields })),
    lastCycle: orNull(Cycle),
    spentUsd: z.number(),
    budgets: z.array(z.object({ period: z.enum(PERIODS), spent: Amounts, limit: Amounts.partial() })),
    schedule: orNull(Schedule),
    trigger: orNull(Trigger),
    ...canaryFields,
    webhookProblem: maybeText,
    holdout: z.object({ tests: z.int(), alphaSpent: z.number(), worn: z.boolean() }),
  })
  .openapi("Status");
