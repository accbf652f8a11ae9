import { pipeline } from "node:stream/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { count, grouped } from "../../core/format.ts";
import { SIGNAL_KINDS, type SignalKind } from "../../core/traces/signals/signal.ts";
import { instantOf, TIME_FORMS } from "../../core/traces/time.ts";
import type { Export, ExportQuery } from "../../service/traces/export.ts";
import type { TraceQuery } from "../../service/traces/triage.ts";
import { print, say, sharedOptions, watched, wholeNumber } from "../action.ts";
import { anywhere } from "../anywhere.ts";
import { inert } from "../terminal.ts";
import { draftText, importText, triageText } from "../text/traces.ts";

const TRIAGE_SHOWN = 20;
/** `openai-chat` is what an import calls that format. */
const EXPORT_FORMATS = ["atif", "openai", "openai-chat"];
const PROGRESS_EVERY_MS = 10_000;

function instant(written: string): number {
  const at = instantOf(written, Date.now());
  if (at === undefined) throw new InvalidArgumentError(TIME_FORMS);
  return at;
}

const someOf =
  <T extends string>(choices: readonly T[]) =>
  (written: string, earlier: T[] = []): T[] => {
    const named = written.toLowerCase().split(/\s*,\s*/) as T[];
    if (named.every((each) => choices.includes(each))) return [...earlier, ...named];
    throw new InvalidArgumentError(`Give one or more of ${choices.join(", ")}.`);
  };

interface Filters extends Pick<TraceQuery, "top" | "since" | "until" | "source"> {
  outcome?: TraceQuery["outcomes"];
  signal?: SignalKind[];
  harnessVersion?: string;
  output?: string;
}

const OUTCOME = new Option("--outcome <list>", "only pass, fail or none").argParser(someOf(["pass", "fail", "none"]));

const withFilters = (command: Command, top: string) =>
  command
    .option("--top <n>", top, wholeNumber(1e9))
    .option("--signal <list>", `only with one of ${SIGNAL_KINDS.join(", ")}`, someOf(SIGNAL_KINDS))
    .option("--since <time>", "only from this date, time or age (such as 7d) on", instant)
    .option("--until <time>", "only before it", instant)
    .option("--source <text>", "only those whose source holds this text")
    .option("--harness-version <name>", "only those that name this version");

function queryOf({ top, since, until, source, outcome, signal, harnessVersion }: Filters): TraceQuery {
  return { top, since, until, source, outcomes: outcome, version: harnessVersion, ...(signal && { signals: signal }) };
}

function progressTeller() {
  let toldAt = performance.now();
  return (bytes: number) => {
    if (performance.now() - toldAt < PROGRESS_EVERY_MS) return;
    toldAt = performance.now();
    say(`… ${grouped(Math.round(bytes / 2 ** 20))} MB read`);
  };
}

/** JSON lines, or with `--json` one array. */
async function printExport(traces: Export, asArray: boolean): Promise<void> {
  async function* text() {
    let before = "";
    if (asArray) yield "[";
    for await (const { json } of traces) {
      const shown = process.stdout.isTTY ? inert(json) : json;
      yield asArray ? `${before}\n${shown}` : `${shown}\n`;
      before = ",";
    }
    if (asArray) yield "\n]\n";
    else if (!before) say("No trace was chosen, so there is nothing to export.");
  }
  await pipeline(text, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

export function addTraceCommands(program: Command): void {
  program.commandsGroup("Learn from production:");
  const traces = program.command("traces").description("import, rank and export production traces");

  traces
    .command("import")
    .description("read traces in any known format, redact them and store them")
    .argument("<path...>", "files, folders or globs, plain or compressed; - is stdin")
    .option("--format <name>", "read only this format (default: detect it)")
    .action(async (paths: string[], { format }: { format?: string }, command: Command) => {
      const { importTraces, sourcesAt } = await import("../../service/traces/import.ts");
      const sources = await sourcesAt(paths);
      const options = { format, onProgress: progressTeller() };
      print(command, await anywhere(command, (project) => importTraces(project, sources, options)), importText);
    });

  traces
    .command("pull")
    .description("run traces.command, and import what it prints")
    .option("--since <time>", "a date, a time or an age (default: the start of the last pull)", instant)
    .action(async (options: { since?: number }, command: Command) => {
      const { pullTraces } = await import("../../service/traces/import.ts");
      const since = options.since === undefined ? undefined : new Date(options.since).toISOString();
      const result = await anywhere(command, (project) =>
        watched(({ signal }) => pullTraces(project, { since, signal })),
      );
      print(command, result, importText);
    });

  withFilters(traces.command("triage"), `how many (default: ${TRIAGE_SHOWN}; with --json, all)`)
    .addOption(OUTCOME)
    .description("rank the traces by their signals, with no model")
    .action(async (options: Filters, command: Command) => {
      const { triageTraces } = await import("../../service/traces/triage.ts");
      const { json } = sharedOptions(command);
      const query = queryOf({ top: json ? undefined : TRIAGE_SHOWN, ...options });
      await anywhere(command, async (project) => {
        const { imported } = project.store;
        const ranked = await triageTraces(project, query);
        const [matching, stored] = json ? [0, 0] : [await imported.count(query), await imported.count()];
        print(command, ranked, () => triageText(ranked, matching, stored));
      });
    });

  withFilters(traces.command("export"), "only so many, by their rank in triage")
    .addOption(OUTCOME)
    .description("write the traces as ATIF or OpenAI chat, one to a line")
    .argument("[id...]", "these traces (default: all that the filters choose)")
    .addOption(new Option("--format <name>", "the format to write").choices(EXPORT_FORMATS).default("atif"))
    .option("-o, --output <path>", "a file, or a folder/ that gets a file for each (default: stdout)")
    .action(async (ids: string[], options: Filters & Pick<ExportQuery, "format">, command: Command) => {
      const { exportTraces, writeExport } = await import("../../service/traces/export.ts");
      const { format, output: file = "-" } = options;
      await anywhere(command, async (project) => {
        const chosen = await exportTraces(project, { ...queryOf(options), format, ids });
        if (file === "-") return printExport(chosen, Boolean(sharedOptions(command).json));
        const exported = await writeExport(chosen, file);
        print(command, { exported, file, format }, () => `Wrote ${count(exported, "trace")} to ${file}.`);
      });
    });

  const cases = program.commands.find((each) => each.name() === "cases") as Command;
  withFilters(cases.command("draft"), "at most so many cases (default: 50)")
    .description("turn failed production traces into cases for you to complete")
    .option("-o, --output <file>", "a new .csv, .tsv, .jsonl, .json or .yaml file (default: draft-cases.csv)")
    .action(async (options: Filters, command: Command) => {
      const { writeDrafts } = await import("../../service/traces/draft.ts");
      print(
        command,
        await anywhere(command, (project) => writeDrafts(project, queryOf(options), options.output)),
        draftText,
      );
    });
}
