import { setImmediate as breathe } from "node:timers/promises";
import type { TracesConfig } from "../../core/config/traces.ts";
import { inPieces } from "../store/dialect.ts";
import { stamp } from "../store/imported/rows.ts";
import type { Writer } from "../store/imported/writer.ts";
import type { Imported } from "../store/imported.ts";
import { idOf } from "./ids.ts";
import { MB } from "./limits.ts";
import { type Counting, createCounter } from "./live/count.ts";
import { createPreparer, type Prepared } from "./prepare.ts";
import { placeOf, type Receiver } from "./records.ts";
import { addTally, type ImportReport, MOST_REASONS, newTally, type Skipped } from "./report.ts";
import { type Assembled, assemble, assembleLines, type Pieced, piecedOf } from "./save/assemble.ts";
import { mergePieces, savePieces } from "./save/pieces.ts";
import { joinSome, unjoined } from "./save/threads.ts";
import { saveWhole } from "./save/whole.ts";
import type { Texts } from "./spans/lines.ts";
import { createWaiting } from "./waiting.ts";

/** Each transaction writes most of the indexes again, so few large ones are much quicker. */
const BATCH_BYTES = 32 * MB;
const ROW_BYTES = 1000;
/** Past this many traces that wait for the import's end, they are seen to at once. */
const MOST_DEFERRED = 200_000;
const KEYS_A_QUERY = 2000;

/**
 * Takes traces and pieces, and stores them in batches. The store is also where pieces wait: those of a trace that it
 * already knows are added to its parts, and each such trace is assembled once more at the end.
 */
export function createIntake(store: Imported, config: TracesConfig, counting: Counting = {}) {
  const count = createCounter(config, counting);
  const preparer = createPreparer(config);
  const waiting = createWaiting();
  const began = stamp();
  const report: ImportReport = { ...newTally(), skipped: 0, formats: [], reasons: [] };
  let batch = { whole: [] as Prepared[], pieces: [] as Assembled[], bytes: 0 };
  const toMerge = new Map<string, Pieced>();
  const toJoin = new Set<string>();
  /** Pieces that make no trace so far. */
  const barren = new Map<string, Skipped>();

  /** SQLite never leaves the thread, so a server's other work gets a turn after each transaction. */
  const write = <T>(work: (writer: Writer) => Promise<T>) => store.write(work).finally(breathe);

  const receiver: Receiver = {
    take(found, origin) {
      if (!report.formats.includes(origin.format.name)) report.formats.push(origin.format.name);
      if (!("steps" in found)) return waiting.add(found, origin);
      const row = preparer.prepare(found, origin);
      batch.whole.push(row);
      batch.bytes += sizeOf(row);
      // Also for a duplicate, since an import may have been cut off before it joined the turns.
      if (row.thread) toJoin.add(row.thread);
    },
    skip(skipped, unlisted = 0) {
      report.skipped += skipped.length + unlisted;
      for (const { file, place, reason } of skipped.slice(0, MOST_REASONS - report.reasons.length))
        report.reasons.push({ file: preparer.redact(file), place, reason: preparer.redact(reason) });
    },
  };

  function note({ id, origin, made }: Omit<Assembled, "parts">): void {
    barren.delete(id);
    if (typeof made === "string") barren.set(id, { file: origin.label, place: placeOf(origin), reason: made });
    else if (made.thread) toJoin.add(made.thread);
  }

  /** A command that prints everything each time would bring back, as new, what has been removed for its age. */
  async function withoutGone<Trace extends { id: string }>(traces: Trace[]): Promise<Trace[]> {
    if (counting.came !== "new" || traces.length === 0) return traces;
    const gone = await write((writer) => writer.gone(traces.map(({ id }) => id)));
    report.duplicates += gone.size;
    return traces.filter(({ id }) => !gone.has(id));
  }

  async function flush(): Promise<void> {
    const taken = batch;
    batch = { whole: [], pieces: [], bytes: 0 };
    const [whole, pieces] = [await withoutGone(taken.whole), await withoutGone(taken.pieces)];
    if (whole.length > 0) {
      const { saved, ...tally } = await write(async (writer) => {
        const result = await saveWhole(writer, whole, preparer);
        await count(writer, result.saved);
        return result;
      });
      addTally(report, tally);
      for (const { thread } of saved) if (thread) toJoin.add(thread);
    }
    if (pieces.length === 0) return;
    const { tally, fresh, known } = await write(async (writer) => {
      const result = await savePieces(writer, pieces);
      await count(writer, result.fresh);
      return result;
    });
    addTally(report, tally);
    fresh.forEach(note);
    for (const { id, key, origin } of known) if (!toMerge.has(id)) toMerge.set(id, piecedOf(id, key, origin));
  }

  async function catchUp(): Promise<void> {
    await flush();
    for (const some of inPieces([...toMerge.values()], KEYS_A_QUERY)) {
      while (some.length > 0) {
        const { tally, merged } = await write(async (writer) => {
          const result = await mergePieces(writer, some, preparer, began);
          await count(writer, result.merged);
          return result;
        });
        addTally(report, tally);
        merged.forEach(note);
        some.splice(0, merged.length);
      }
    }
    for (const threads of inPieces([...toJoin], KEYS_A_QUERY)) {
      const stretches = await write((writer) => unjoined(writer, threads));
      while (stretches.length > 0) stretches.splice(0, await write((writer) => joinSome(writer, stretches)));
    }
    receiver.skip([...barren.values()]);
    for (const each of [toMerge, toJoin, barren]) each.clear();
  }

  function hold(assembled: Assembled): void {
    const { parts, made } = assembled;
    batch.pieces.push(assembled);
    batch.bytes += parts.packed.length + (typeof made === "string" ? sizeOfTexts(parts) : sizeOf(made));
  }

  /** Takes the parts of some traces as JSON lines that are redacted already. */
  function takeRedacted(traces: (Pieced & { lines: string[] })[], texts: Texts): void {
    const bytes = traces.flatMap(({ lines }) => lines).reduce((sum, line) => sum + line.length, 0);
    preparer.guarded(bytes, () => {
      for (const each of traces) hold(assembleLines(each, each.lines, texts, preparer));
    });
  }

  /** The bytes read since a trace was last given up, which bounds the size of what is in work. */
  let inWork = 0;

  /** Does the reading of so many more bytes, and stores what is due. */
  async function advance(bytes: number, read: () => void = () => {}): Promise<void> {
    const before = batch.bytes;
    if (bytes !== Infinity) inWork += bytes;
    preparer.guarded(inWork, () => {
      read();
      for (const [name, { key, origin, parts }] of waiting.due(bytes))
        hold(assemble(piecedOf(idOf(name), key, origin), parts, preparer));
    });
    if (batch.bytes > before) inWork = 0;
    if (toMerge.size + toJoin.size + barren.size > MOST_DEFERRED) await catchUp();
    else if (batch.bytes >= BATCH_BYTES) await flush();
  }

  async function finish(): Promise<ImportReport> {
    await advance(Infinity);
    await catchUp();
    return report;
  }

  return { receiver, takeRedacted, advance, finish, report };
}

export type Intake = ReturnType<typeof createIntake>;

const sizeOfTexts = ({ texts }: Pick<Prepared, "texts">) =>
  texts.reduce((sum, { content }) => sum + content.length, ROW_BYTES);

const sizeOf = (row: Prepared) => row.steps.length + row.summary.length + sizeOfTexts(row);
