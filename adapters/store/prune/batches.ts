import { sql } from "kysely";
import { createBlobs } from "../blobs.ts";
import { inPieces, isAmong, isPostgres, transact } from "../dialect.ts";
import { pages } from "../pages.ts";
import type { Database } from "../schema.ts";

const BLOBS_A_PAGE = 200;
const START_BYTES = 200;
const BATCH_START = /^\{"trials":\[\{"tree":"[\da-f]{64}","case":"[\da-f]+","repeat":\d+\}/;
const MANIFEST_START = '[{"blob":"';
const HASH = /[\da-f]{64}/g;

/**
 * The lists of trials that cycles gave to their workers. No other object is ever removed: a command stores one before
 * the ledger names it, and each is there once however often it is stored.
 */
export async function findBatches(db: Database): Promise<{ hash: string; bytes: number }[]> {
  const query = db
    .selectFrom("blobs")
    .select(["hash", sql<number>`octet_length(content)`.as("bytes")])
    .select(sql<Uint8Array | null>`substr(content, 1, ${sql.lit(START_BYTES)})`.as("start"))
    .orderBy("hash")
    .limit(BLOBS_A_PAGE);
  type Row = Awaited<ReturnType<typeof query.execute>>[number];
  const page = (last?: Row) => (last ? query.where("hash", ">", last.hash) : query).execute();
  const batches = new Map<string, { hash: string; bytes: number }>();
  const manifests: string[] = [];
  for await (const { hash, bytes, start } of pages(page)) {
    const text = start ? Buffer.from(start).toString("latin1") : "";
    if (BATCH_START.test(text)) batches.set(hash, { hash, bytes });
    else if (text.startsWith(MANIFEST_START)) manifests.push(hash);
  }
  // A file of a harness can look like anything.
  for (const hash of batches.size ? manifests : [])
    for (const file of (await createBlobs(db).getText(hash)).match(HASH) ?? []) batches.delete(file);
  return [...batches.values()];
}

/** Removes them while the ledger is still at `revision`, when no cycle was open, and gives those that it removed. */
export async function removeBatches<Batch extends { hash: string }>(db: Database, batches: Batch[], revision: number) {
  const removed: Batch[] = [];
  for (const some of inPieces(batches, BLOBS_A_PAGE)) {
    const done = await transact(db, async (tx) => {
      // A cycle that begins now may order the same batch again, and must not find it there just before it goes.
      if (isPostgres(tx)) await sql`lock table blobs in share row exclusive mode`.execute(tx);
      if (await tx.selectFrom("ledger").select("revision").where("revision", ">", revision).executeTakeFirst())
        return false;
      const hashes = some.map(({ hash }) => hash);
      await tx
        .deleteFrom("blobs")
        .where(isAmong(tx, "hash", hashes))
        .execute();
      return true;
    });
    if (!done) break;
    removed.push(...some);
  }
  return removed;
}
