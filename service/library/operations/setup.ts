import { z } from "@hono/zod-openapi";
import { Rollback } from "../../schemas/decisions.ts";
import { texts } from "../../schemas/fields.ts";
import { flag, upTo } from "../../schemas/options.ts";
import { RunResult } from "../../schemas/work.ts";
import { operation } from "../operation.ts";
import { config, path } from "../path.ts";

export const setupOperations = {
  init: operation(
    {
      summary: "Writes a config from what is in its folder. It never overwrites.",
      options: { config, example: z.string().optional().describe("Copy this example project instead.") },
      reply: z.object({ config: z.string(), created: texts, notes: texts.describe("What to check or fill in.") }),
    },
    async (_: undefined, { config, example }) => (await import("../../init.ts")).init({ configFile: config, example }),
  ),
  demo: operation(
    {
      summary: "Copies an example, and runs it to a promotion and a rollback on recorded model calls.",
      options: {
        dir: path("A new or empty folder. Default: ratchet-demo.").optional(),
        live: flag("Call a real model instead: the one at OPENAI_BASE_URL, or the example's local one."),
        model: z.string().optional().describe("With `live`, the model's name."),
        record: path("Call a real model, and write the recording to this file.").optional(),
        concurrency: upTo(256, "Trials at once."),
      },
      reply: RunResult.extend({
        dir: z.string(),
        rollback: Rollback.optional(),
        restore: Rollback.optional(),
        about: z.string(),
      }),
    },
    async (_: undefined, options, observer) => (await import("../../demo.ts")).demo(options, observer),
  ),
};
