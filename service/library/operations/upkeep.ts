import { z } from "@hono/zod-openapi";
import { releaseClosedStores } from "../../../adapters/store/release.ts";
import { InputError } from "../../../core/errors.ts";
import { withProject } from "../../project.ts";
import { maybeText, texts } from "../../schemas/fields.ts";
import { GcResult, gcOptions } from "../../schemas/gc.ts";
import { flag } from "../../schemas/options.ts";
import { operation } from "../operation.ts";
import { config, path } from "../path.ts";

export const upkeepOperations = {
  gc: operation(
    {
      summary: "Frees disk space, and keeps all that verify, replay and a rollback need.",
      options: gcOptions,
      reply: GcResult,
    },
    async (project, options, { signal }) => (await import("../../gc.ts")).gc(project, { ...options, signal }),
  ),
  backup: operation(
    {
      summary: "Writes the whole history to one file, also while a cycle or `serve` runs.",
      options: { file: path("A new file, or an earlier backup.") },
      reply: z.object({
        file: z.string(),
        bytes: z.int(),
        head: maybeText.describe("The hash of a ledger entry that it holds, for `verify`."),
      }),
    },
    async (project, { file }) => (await import("../../backup.ts")).backup(project, file),
  ),
};

export const restore = operation(
  {
    summary: "Goes back to a backup, and verifies it. Close the project first. See `ok`.",
    options: {
      config,
      file: path("One that `backup` wrote.").optional(),
      inPlace: flag("In place of `file`: the database has been restored already, as by pg_restore."),
    },
    reply: z.object({
      ok: z.boolean(),
      problems: texts,
      entries: z.int(),
      live: maybeText,
      cancelled: maybeText.describe("The cycle that was open when the backup was made."),
      replaced: maybeText.describe("Where the earlier store is kept."),
    }),
  },
  async (_: undefined, { config, file, inPlace }, { say }) => {
    if (Boolean(file) === Boolean(inPlace)) throw new InputError("restore() takes either `file` or `inPlace: true`.");
    const service = await import("../../restore.ts");
    if (!file) return withProject(config, service.restoreInPlace, { say });
    await releaseClosedStores();
    return service.restore(config, file);
  },
);
