import { createWriteStream } from "node:fs";
import { lstat, rename, rm } from "node:fs/promises";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { readSuite } from "../activities/suite.ts";
import type { Project } from "../adapters/project.ts";
import { InputError, messageOf } from "../core/errors.ts";
import { quotesAny } from "../core/exposure.ts";
import { type Brief, type Sample, trainingGroups, trainingRows } from "../core/proposing/training.ts";
import type { TrainingFormat } from "../core/training-formats.ts";

export interface TrainingCounts {
  format: TrainingFormat;
  rows: number;
  groups: number;
  patches: number;
  /** Patches whose brief quotes a case that is held out by now. */
  withheld: number;
}

/** The rows, made a group at a time. `counts` is complete when they have all been read. */
export async function trainingData(project: Project, format: TrainingFormat) {
  const { blobs, ledger } = project.store;
  const groups = trainingGroups(await ledger.state());
  const heldOut = groups.length ? (await readSuite(project)).cases.filter(({ split }) => split !== "train") : [];
  const counts: TrainingCounts = { format, rows: 0, groups: 0, patches: 0, withheld: 0 };

  async function* rows(): AsyncGenerator<object> {
    for (const group of groups) {
      const samples: Sample[] = [];
      for (const graded of group) {
        const brief = await blobs.getJson<Brief>(graded.patch.brief ?? "");
        if (quotesAny(`${brief.user}\n${brief.reply}`, heldOut)) counts.withheld += 1;
        else samples.push({ ...graded, brief, diff: await blobs.getText(graded.patch.diff) });
      }
      const made = trainingRows(samples, format);
      counts.patches += samples.length;
      counts.groups += Math.min(1, made.length);
      counts.rows += made.length;
      yield* made;
    }
  }
  return { counts, rows: rows() };
}

/** JSON leaves these characters raw, and some readers take them for the end of a line, or a terminal for a command. */
const RAW = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

export async function* jsonLines(rows: AsyncIterable<object>): AsyncGenerator<string> {
  const escaped = (found: string) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
  for await (const row of rows) yield `${JSON.stringify(row).replace(RAW, escaped)}\n`;
}

/** An export that fails leaves an earlier one as it was. */
export async function writeRows(rows: AsyncIterable<object>, file: string): Promise<void> {
  const draft = `${file}.${process.pid}.tmp`;
  // A rename would replace a link, a pipe or a device such as /dev/stdout.
  const inPlace = (await lstat(file).catch(() => undefined))?.isFile() === false;
  try {
    await pipeline(Readable.from(jsonLines(rows)), createWriteStream(inPlace ? file : draft));
    if (!inPlace) await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    if (!(error instanceof Error && "syscall" in error)) throw error;
    const why = messageOf(error).replace(/, \w+ '.*/s, "");
    throw new InputError(`${file} cannot be written (${why}). Name a file in a folder that you can write to.`);
  }
}
