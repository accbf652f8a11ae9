import { sql } from "kysely";
import type { Joined } from "../../../core/traces/turns.ts";
import { bulkInsert } from "../bulk.ts";
import { isAmong } from "../dialect.ts";
import type { Database } from "../schema.ts";
import { countTraffic, type TrafficRow } from "../traffic.ts";
import { goneAmong } from "./expiry.ts";
import { giveOutcomes, type Judgement, withOutcomes } from "./outcomes.ts";
import { type PackedParts, unpackParts } from "./parts.ts";
import { type Row, readRows, readTexts, type SharedText, stamp } from "./rows.ts";

export const REVISION = "traces.revision";

const REPLACED = ["digest", "at", "outcome", "score", "reported", "summary", "steps"] as const;
/** A trace that is replaced keeps its place, source and conversation, and stands alone until that is joined again. */
const upsertRows = bulkInsert(
  "imported",
  ["id", "added", "source", "family", "thread", ...REPLACED],
  `(id) do update set head = null, joined = null, thread = coalesce(imported.thread, excluded.thread),
   ${REPLACED.map((column) => `${column} = excluded.${column}`)}`,
);
const insertTexts = bulkInsert(
  "imported_texts",
  ["hash", "added", "content"],
  "(hash) do update set added = excluded.added",
);
const insertParts = bulkInsert("imported_parts", ["trace", "added", "bytes", "parts"], "do nothing");

export const TURN_ORDER = sql`at is null, at, added`;

/** What an import does to the store within one transaction. */
export function createWriter(tx: Database) {
  async function share(users: { texts: SharedText[] }[]): Promise<void> {
    const texts = new Map(users.flatMap((user) => user.texts.map(({ hash, content }) => [hash, content])));
    await insertTexts(
      tx,
      [...texts].map(([hash, content]) => ({ hash, added: stamp(), content })),
    );
  }

  async function markRevision(): Promise<void> {
    const mark = { key: REVISION, value: String(stamp()) };
    await tx
      .insertInto("marks")
      .values(mark)
      .onConflict((conflict) => conflict.column("key").doUpdateSet(mark))
      .execute();
  }

  return {
    /** The rows with one of these values in a column, oldest first, and without their steps. */
    find: (column: "id" | "digest" | "family", values: (string | number)[]) =>
      tx
        .selectFrom("imported")
        .select(["id", "added", "family", "digest", "summary"])
        .where(isAmong(tx, column, values))
        .orderBy("added")
        .execute(),

    read: (ids: string[]) => readRows(tx, ids),

    gone: (ids: string[]) => goneAmong(tx, ids),

    /** No id may come twice. */
    async save(rows: Row[]): Promise<void> {
      if (rows.length === 0) return;
      await share(rows);
      await upsertRows(tx, await withOutcomes(tx, rows));
      await markRevision();
    },

    /** Stores reported outcomes, and gives the conversations that have to be joined again. */
    async judge(judgements: Judgement[]): Promise<string[]> {
      const changed = await giveOutcomes(tx, judgements);
      if (changed.length > 0) await markRevision();
      return changed.flatMap(({ thread }) => thread ?? []);
    },

    count: (rows: TrafficRow[]) => countTraffic(tx, rows),

    async addParts(traces: { id: string; parts: PackedParts }[]): Promise<void> {
      await insertParts(
        tx,
        traces.map(({ id, parts }) => ({ trace: id, added: stamp(), bytes: parts.bytes, parts: parts.packed })),
      );
      await share(traces.map(({ parts }) => parts));
    },

    texts: (hashes: string[]) => readTexts(tx, hashes),

    /** How many bytes of parts each of these traces has, if it has any. */
    async partSizes(ids: string[]): Promise<Map<string, number>> {
      const query = tx.selectFrom("imported_parts").select(["trace", sql`sum(bytes)`.as("bytes")]);
      const rows = await query
        .where(isAmong(tx, "trace", ids))
        .groupBy("trace")
        .execute();
      return new Map(rows.map(({ trace, bytes }) => [trace, Number(bytes)]));
    },

    /** Gives the parts of these traces in the order read, and removes them. */
    async takeParts(ids: string[]): Promise<Map<string, string[][]>> {
      const among = isAmong(tx, "trace", ids);
      const rows = await tx
        .selectFrom("imported_parts")
        .selectAll()
        .where(among)
        .orderBy("trace")
        .orderBy("added")
        .execute();
      await tx.deleteFrom("imported_parts").where(among).execute();
      const parts = new Map(ids.map((id) => [id, [] as string[][]]));
      for (const row of rows) parts.get(row.trace)?.push(unpackParts(row.parts));
      return parts;
    },

    dropParts: (ids: string[]) =>
      tx
        .deleteFrom("imported_parts")
        .where(isAmong(tx, "trace", ids))
        .execute(),

    turnsOf: (threads: string[]) =>
      tx
        .selectFrom("imported")
        .select(["id", "thread", "head", sql<number>`length(steps)`.as("bytes")])
        .where(isAmong(tx, "thread", threads))
        .orderBy("thread")
        .orderBy(TURN_ORDER)
        .execute(),

    /** Lists the first of some turns in the name of all. */
    async join([head = "", ...later]: string[], joined: Joined): Promise<void> {
      const whole = { outcome: joined.outcome?.status ?? "none", score: joined.score, joined: JSON.stringify(joined) };
      await tx
        .updateTable("imported")
        .set({ head, ...whole })
        .where("id", "=", head)
        .execute();
      await tx
        .updateTable("imported")
        .set({ head, score: null, joined: null })
        .where(isAmong(tx, "id", later))
        .execute();
    },
  };
}

export type Writer = ReturnType<typeof createWriter>;
