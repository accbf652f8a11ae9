import { z } from "@hono/zod-openapi";
import { maybeText, texts } from "./fields.ts";
import { Delivery } from "./records.ts";

export const PullRequest = z
  .object({
    outcome: z.enum(["opened", "already-open", "pushed", "nothing-to-deliver", "dry-run"]),
    version: z.string(),
    remote: z.string(),
    base: z.string(),
    branch: maybeText,
    url: maybeText,
    number: z.int().nullable(),
    title: maybeText,
    body: maybeText,
    commits: z.array(z.object({ title: z.string(), patch: maybeText, reverts: z.boolean(), files: texts })),
    closed: z.array(z.int()).describe("The numbers of the outdated pull requests that were closed."),
    next: maybeText.describe("What a person has yet to do, when only the branch was pushed."),
  })
  .openapi("PullRequest");

export const Applied = z.object({ live: z.string(), dir: z.string(), written: texts, removed: texts });

export const Deployed = z.object({
  live: z.string(),
  to: z.string().describe("The version that the hook was run for."),
  deliveries: z.array(Delivery),
});
