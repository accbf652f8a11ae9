import { z } from "@hono/zod-openapi";
import { Canary } from "./canary.ts";
import { orNull, texts } from "./fields.ts";
import { Delivery } from "./records.ts";

const unstaged = texts.describe("The patches that go back to be screened again.");
const moved = {
  live: z.string(),
  to: z.string().describe("What the decision made live. A hook, or someone else, may have moved on from it."),
  from: z.string(),
  unstaged,
  delivered: z.boolean().describe("Whether the harness folder holds the live version."),
  deliveries: z.array(Delivery),
  leftDeployed: z.string().nullable().describe("What is still deployed, since no hook is set for this move."),
};
export const Promotion = z
  .object({ ...moved, promoted: texts, canary: orNull(Canary).describe("The canary that it began.") })
  .openapi("Promotion");
export const Rollback = z
  .object({ ...moved, reverted: z.boolean(), rolledBack: texts, restored: texts })
  .openapi("Rollback");

export const Rejection = z.object({ live: z.string(), rejected: texts, unstaged, reasonWithheld: z.boolean() });
export const CanaryDecision = z.object({ ...moved, rolledBack: texts, canary: Canary }).openapi("CanaryDecision");
