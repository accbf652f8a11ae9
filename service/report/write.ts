import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync, realpathSync, statSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { basename, dirname, extname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { readSources } from "../../activities/suite.ts";
import type { Project } from "../../adapters/project.ts";
import { InputError, messageOf, RatchetError } from "../../core/errors.ts";
import { createBoard } from "../dashboard/board.ts";
import { REPORT_FORMATS, type ReportFormat } from "../dashboard/pages.ts";
import { type ReportOptions, report } from "../measure/report.ts";
import type { Observer } from "../observer.ts";
import { reportOf } from "./report.ts";

function formatOf(file: string): ReportFormat {
  const format = REPORT_FORMATS.find((each) => `.${each}` === extname(file).toLowerCase());
  if (format) return format;
  throw new InputError(
    `The ending of ${JSON.stringify(file)} names no format. Use .html for the dashboard, .md for a summary or .csv for the trials.`,
  );
}

/** A report must not take the place of the cases. */
async function refuseHarm(project: Project, file: string): Promise<void> {
  if (existsSync(file) && statSync(file).isDirectory()) throw new InputError(`${file} is a folder. Name a file.`);
  // A broken config does not stand in the way of a report.
  const sources = await readSources(project).catch(() => undefined);
  if (!sources) return;
  const real = (path: string) => (existsSync(path) ? realpathSync(path) : path);
  const place = join(real(dirname(file)), basename(file));
  if ([...sources.caseFiles, ...sources.graderFiles].some((each) => real(resolve(project.dir, each)) === place))
    throw new InputError(`${file} holds this project's cases or their answers. Give the report another name.`);
}

/** With `sealed` it measures first. An earlier file stays as it was until the new one is whole. */
export async function writeReport(project: Project, output: string, options: ReportOptions, observer: Observer) {
  const [file, format] = [resolve(output), formatOf(output)];
  // No harness takes in a name that ends as an editor's backup does.
  const partial = join(dirname(file), `.${randomUUID()}~`);
  const explain = (error: unknown): never => {
    if (observer.signal.aborted) throw new RatchetError(`It was stopped, and ${file} was not written.`);
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new RatchetError(`${file} cannot be written: ${messageOf(error)}. Name a place that you may write to.`);
  };
  await mkdir(dirname(file), { recursive: true }).catch(explain);
  await refuseHarm(project, file).catch(explain);
  const measures = Object.values(options).some((given) => given !== undefined);
  const sealed = measures ? await report(project, options, observer) : undefined;
  const { chunks, leftOut } = await reportOf(await createBoard(project)(), format);
  await pipeline(chunks, createWriteStream(partial), { signal: observer.signal })
    .then(() => rename(partial, file))
    .catch(explain)
    .finally(() => rm(partial, { force: true }));
  return { file, format, bytes: statSync(file).size, leftOut, sealed };
}

export type Written = Awaited<ReturnType<typeof writeReport>>;
