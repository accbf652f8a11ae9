import { z } from "@hono/zod-openapi";
import { Applied, Deployed, PullRequest } from "../../schemas/deliver.ts";
import { ref, texts } from "../../schemas/fields.ts";
import { applyOptions, prOptions } from "../../schemas/options.ts";
import { operation } from "../operation.ts";
import { path } from "../path.ts";

export const deliveryOperations = {
  apply: operation(
    { summary: "Writes the live version into the harness folder.", options: applyOptions, reply: Applied },
    async (project, options, { say }) => (await import("../../deliver.ts")).apply(project, say, options),
  ),
  checkout: operation(
    {
      summary: "Exports a version.",
      options: { version: ref("Such as v2, or live."), dir: path("A new folder.") },
      reply: z.object({ version: z.string(), dir: z.string(), files: texts }),
    },
    async (project, { version, dir }) => (await import("../../deliver.ts")).checkout(project, version, dir),
  ),
  pr: operation(
    {
      summary: "Pushes the live version as a branch, and opens a pull request.",
      options: prOptions,
      reply: PullRequest,
    },
    async (project, options, { say }) => (await import("../../pr/open.ts")).openPullRequest(project, options, say),
  ),
  deploy: operation(
    { summary: "Runs the deploy hook for the live version again. See each delivery's `ok`.", reply: Deployed },
    async (project, _options, { say }) => (await import("../../deploy.ts")).deploy(project, say),
  ),
};
