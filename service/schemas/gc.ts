import { z } from "@hono/zod-openapi";
import { texts } from "./fields.ts";

const amount = (what: string) => z.object({ count: z.int(), bytes: z.number() }).describe(what);
const limit = (what: string) => z.string().max(40).optional().describe(what);

export const gcOptions = {
  keep: limit("Prune the traces older than this, such as 90d. Default: the config's `gc.keep`."),
  keepSize: limit("Prune all but the newest so much of them, such as 5GB. Default: `gc.keepSize`."),
  dryRun: z.boolean().optional().describe("Say what would go, and change nothing."),
};

export const GcResult = z
  .object({
    dryRun: z.boolean(),
    keep: z.number().nullable().describe("In milliseconds."),
    keepSize: z.number().nullable().describe("In bytes."),
    removed: z.object({
      trialTraces: amount("Their trials stay."),
      importedTraces: amount("Each turn of a conversation counts."),
      batches: amount("The lists of trials that ended cycles gave to their workers."),
      log: amount("The oldest part of host.log."),
      temporal: amount("The files of Temporal's local server."),
      drafts: amount("Files that killed processes left."),
      git: amount("What packing the private repository saved. A dry run does not know."),
      setups: amount("Cached setups that no project has used for 30 days."),
    }),
    kept: z.object({
      needed: amount("Traces that the ledger cites, that a replay reads, or that a later cycle may."),
      others: amount("Traces that are within the limits, or under an hour old."),
    }),
    store: z.object({ before: z.number(), after: z.number() }).describe("Its bytes on disk."),
    notes: texts,
  })
  .openapi("GcResult");
