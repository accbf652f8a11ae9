import { z } from "@hono/zod-openapi";
import { RatchetError } from "../../../core/errors.ts";
import { SIGNAL_KINDS } from "../../../core/traces/signals/signal.ts";
import { maybeText } from "../../schemas/fields.ts";
import { atOf, time, upTo } from "../../schemas/options.ts";
import { Drafts, ImportReport, RankedTrace } from "../../schemas/traces.ts";
import type { TraceQuery } from "../../traces/triage.ts";
import { operation } from "../operation.ts";
import { path } from "../path.ts";

const filters = {
  // The flag is --signal, but that name is the AbortSignal's.
  signals: z.array(z.enum(SIGNAL_KINDS)).min(1).optional().describe("Only those with one of these."),
  since: time("Only from then on."),
  until: time("Only before then."),
  source: z.string().optional().describe("Only those whose source holds this text."),
  harnessVersion: z.string().optional().describe("Only those that name this version."),
};
const ranking = {
  ...filters,
  outcomes: z
    .array(z.enum(["pass", "fail", "none"]))
    .min(1)
    .optional()
    .describe("Only those with one of these."),
  top: upTo(1e9, "Only so many, by their rank. Default: all."),
};

function queryOf({
  since,
  until,
  harnessVersion,
  signals,
  ...rest
}: z.output<z.ZodObject<typeof ranking>>): TraceQuery {
  return { ...rest, since: atOf(since), until: atOf(until), version: harnessVersion, ...(signals && { signals }) };
}

const ExportFormat = z.enum(["atif", "openai"]);

export const traceOperations = {
  "traces import": operation(
    {
      summary: "Reads traces in any known format, redacts them and stores them.",
      options: {
        paths: z.array(path("A path.")).min(1).describe("Files, folders or globs, plain or compressed."),
        format: z.string().optional().describe("Read only this format. Default: detect it."),
      },
      reply: ImportReport,
    },
    async (project, { paths, format }, { signal }) => {
      const { importTraces, sourcesAt } = await import("../../traces/import.ts");
      function onProgress(): void {
        if (signal.aborted)
          throw new RatchetError("The import was stopped. What it stored is kept, so run it again to go on.");
      }
      return importTraces(project, await sourcesAt(paths), { format, onProgress });
    },
  ),
  "traces pull": operation(
    {
      summary: "Runs traces.command, and imports what it prints.",
      options: { since: time("Default: the start of the last pull.") },
      reply: ImportReport,
    },
    async (project, options, { signal }) => {
      const at = atOf(options.since);
      const since = at === undefined ? undefined : new Date(at).toISOString();
      return (await import("../../traces/import.ts")).pullTraces(project, { since, signal });
    },
  ),
  "traces triage": operation(
    { summary: "The imported traces, ranked by their signals.", options: ranking, reply: z.array(RankedTrace) },
    async (project, options) => (await import("../../traces/triage.ts")).triageTraces(project, queryOf(options)),
  ),
  "traces export": operation(
    {
      summary: "The imported traces as ATIF or OpenAI chat. Without `output` they all have to fit in memory.",
      options: {
        ...ranking,
        ids: z.array(z.string()).min(1).optional().describe("These traces, in place of those that the filters choose."),
        format: ExportFormat.default("atif").describe("Default: atif."),
        output: path("A file of JSON lines, or a folder/ that gets a file for each.").optional(),
      },
      reply: z.array(z.unknown()),
      written: z.object({ exported: z.int(), file: z.string(), format: ExportFormat }),
    },
    async (project, { ids, format, output, ...options }) => {
      const { exportTraces, writeExport } = await import("../../traces/export.ts");
      const chosen = await exportTraces(project, { ...queryOf(options), format, ids });
      if (output) return { exported: await writeExport(chosen, output), file: output, format };
      const traces = [];
      for await (const { json } of chosen) traces.push(JSON.parse(json));
      return traces;
    },
  ),
  "cases draft": operation(
    {
      summary: "Turns failed production traces into a file of cases for you to complete.",
      options: {
        ...filters,
        top: upTo(1e9, "At most so many cases. Default: 50."),
        output: path(
          "A new .csv, .tsv, .jsonl, .json or .yaml file. Default: draft-cases.csv, beside the config.",
        ).optional(),
      },
      reply: Drafts.extend({ file: maybeText.describe("Null when there is no draft.") }),
    },
    async (project, { output, ...options }) =>
      (await import("../../traces/draft.ts")).writeDrafts(project, queryOf(options), output),
  ),
};
