import { basename } from "node:path";
import type { TracesConfig } from "../../core/config/traces.ts";
import { messageOf, RatchetError } from "../../core/errors.ts";
import type { Imported } from "../store/imported.ts";
import { type JsonObject, Skip, type TraceFormat } from "./format.ts";
import { formatsFor } from "./formats.ts";
import { split } from "./input/split.ts";
import { abandon, type Source, unpack } from "./input/unpack.ts";
import type { ZipEntry } from "./input/zip.ts";
import { createIntake, type Intake } from "./intake.ts";
import type { Counting } from "./live/count.ts";
import { fileReader } from "./records.ts";
import type { ImportReport } from "./report.ts";

export interface ImportOptions extends Counting {
  /** Only this format is tried. */
  format?: string;
  /** Told now and then how many bytes of text have been read. */
  onProgress?(bytes: number): void;
}

interface Run extends ImportOptions {
  intake: Intake;
  formats: TraceFormat[];
  bytes: number;
}

/** An archive may hold archives, as a zipped folder of Inspect logs does. */
const MOST_ARCHIVES = 2;

/** What goes wrong in reading one source is a reason to skip its rest. Any other error stops the import. */
async function* orFault<T>(items: () => AsyncIterable<T>, onFault: (reason: string) => void): AsyncGenerator<T> {
  try {
    yield* items();
  } catch (error) {
    if (error instanceof RatchetError) throw error;
    onFault(error instanceof Skip ? error.message : `It cannot be read to its end: ${messageOf(error)}.`);
  }
}

async function readSource(run: Run, source: Source, memory: JsonObject = {}, archives = 0): Promise<void> {
  const { intake, formats } = run;
  const reader = fileReader(formats, { ...source, memory }, intake.receiver);
  const splitter = split(reader);
  splitter.next();
  let fault: string | undefined;

  async function* contents(): AsyncGenerator<Buffer | ZipEntry> {
    const { bytes, isZip, layers } = await unpack(source.bytes());
    if (!isZip) return yield* bytes;
    const inPlace = layers === 0 ? source.path : undefined;
    if (inPlace || archives === MOST_ARCHIVES) await abandon(bytes);
    if (archives === MOST_ARCHIVES) throw new Skip("It is an archive inside too many others. Unpack the outer one.");
    yield* (await import("./input/zip.ts")).filesInZip(inPlace ?? bytes);
  }

  const shared: JsonObject = {};
  const noteFault = (reason: string) => {
    fault = reason;
  };
  for await (const next of orFault(contents, noteFault)) {
    if (Buffer.isBuffer(next)) {
      await intake.advance(next.length, () => splitter.next(next));
      run.bytes += next.length;
      run.onProgress?.(run.bytes);
      continue;
    }
    const { isPart } = next;
    const entry = { name: isPart ? source.name : basename(next.name), label: `${source.label}/${next.name}` };
    await readSource(run, { ...entry, bytes: () => next.bytes }, isPart ? shared : {}, archives + 1);
  }
  await intake.advance(0, () => splitter.next(undefined));
  reader.end(fault);
}

/** Reads files or streams in any format into the store. What was stored before a failure stays. */
export async function importSources(
  store: Imported,
  config: TracesConfig,
  sources: Source[],
  options: ImportOptions = {},
): Promise<ImportReport> {
  const run = {
    ...options,
    formats: formatsFor(options.format),
    intake: createIntake(store, config, options),
    bytes: 0,
  };
  for (const source of sources) await readSource(run, source);
  return run.intake.finish();
}
