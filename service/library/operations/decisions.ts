import { z } from "@hono/zod-openapi";
import { canaryFields } from "../../schemas/canary.ts";
import { CanaryDecision, Promotion, Rejection, Rollback } from "../../schemas/decisions.ts";
import { note, ref } from "../../schemas/fields.ts";
import { canaryOptions, message, rollbackOptions } from "../../schemas/options.ts";
import { operation } from "../operation.ts";

const review = () => import("../../review.ts");

const endCanary = (end: "completeCanary" | "abortCanary", summary: string) =>
  operation({ summary, options: canaryOptions, reply: CanaryDecision }, async (project, options, { say }) =>
    (await import("../../canary/decide.ts"))[end](project, options, say),
  );

export const decisionOperations = {
  approve: operation(
    {
      summary: "Lets patches that passed the gate go live.",
      options: { id: ref("One of the patches, their cycle, or latest."), message },
      reply: Promotion,
    },
    async (project, options, { say }) => (await review()).approve(project, options.id, options.message, say),
  ),
  reject: operation(
    {
      summary: "Turns down a patch that is not live.",
      options: {
        id: ref("A patch, or a cycle for all that it left to be approved."),
        message: note("Why. The proposer reads it."),
      },
      reply: Rejection,
    },
    async (project, options, { say }) => (await review()).reject(project, options.id, options.message, say),
  ),
  promote: operation(
    {
      summary: "Puts a patch on the live version without a test.",
      options: { id: ref("A patch."), force: z.literal(true).describe("The version will not be certified."), message },
      reply: Promotion,
    },
    async (project, options, { say }) => (await review()).forcePromote(project, options.id, options.message, say),
  ),
  rollback: operation(
    { summary: "Makes an earlier version live, or takes one patch out.", options: rollbackOptions, reply: Rollback },
    async (project, options, { say }) => (await import("../../rollback.ts")).rollback(project, options, say),
  ),
  "canary show": operation(
    { summary: "The running canary and the earlier ones.", reply: z.object(canaryFields) },
    async (project) => (await import("../../canary/view.ts")).showCanaries(project),
  ),
  "canary complete": endCanary("completeCanary", "Gives the canary's version to everyone."),
  "canary abort": endCanary("abortCanary", "Rolls the canary back."),
};
