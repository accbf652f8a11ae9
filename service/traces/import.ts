import { basename } from "node:path";
import { loadTracesConfig } from "../../adapters/config/partial.ts";
import type { Project } from "../../adapters/project.ts";
import { type ImportOptions, importSources } from "../../adapters/traces/import.ts";
import type { Source } from "../../adapters/traces/input/unpack.ts";
import { createPricer } from "../../adapters/traces/live/prices.ts";
import type { PullOptions } from "../../adapters/traces/pull.ts";
import { foundTraces, type ImportReport, skippedText } from "../../adapters/traces/report.ts";
import { InputError } from "../../core/errors.ts";

export { sourcesAt } from "../../adapters/traces/input/paths.ts";
export type { ImportReport };

const REASONS_IN_AN_ERROR = 3;

/** Throws when nothing at all could be read. */
export async function importTraces(project: Project, sources: Source[], options: ImportOptions = {}) {
  const config = await loadTracesConfig(project.configFile);
  const pricer = createPricer(project.configFile);
  const report = await importSources(project.store.imported, config, sources, { ...options, pricer });
  if (foundTraces(report)) return report;
  const shown = report.reasons.slice(0, REASONS_IN_AN_ERROR).map(skippedText);
  const more = report.skipped - shown.length;
  const why = shown.length
    ? `${shown.join(" ")}${more > 0 ? ` And ${more} more.` : ""}`
    : `${sources.length === 1 ? sources[0]?.label : "What was named"} holds none.`;
  throw new InputError(`No trace could be read. ${why} docs/reference/trace-formats.md lists the formats.`);
}

/** Runs `traces.command` by hand. */
export async function pullTraces(project: Project, options: PullOptions = {}) {
  const { command, ...config } = await loadTracesConfig(project.configFile);
  if (!command) {
    throw new InputError(
      `${basename(project.configFile)} has no traces.command. Add one that prints your traces, such as "traces: {command: ./export-traces.sh}".`,
    );
  }
  const { pull } = await import("../../adapters/traces/pull.ts");
  return pull(project, { ...config, command }, options);
}
