import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import Libsql from "libsql";
import { sum } from "../../../core/stats.ts";
import { isPostgres, transact } from "../dialect.ts";
import type { Database } from "../schema.ts";

/** So much is written anew in a few seconds, which other writers can wait for. */
const QUICK_BYTES = 256 * 2 ** 20;
const PAGES_A_STEP = 2000;
/** Long enough for a writer in another process to get its turn. */
const PAUSE_MS = 25;
const INCREMENTAL = 2;
const PRUNED_TABLES = /^(traces|blobs|imported.*|outcomes|traffic|arrivals)$/;

async function tablesOf(db: Database) {
  type Row = { schema: string; name: string; bytes: string };
  const query = sql<Row>`select schemaname as schema, tablename as name,
    pg_total_relation_size(format('%I.%I', schemaname, tablename)) as bytes
    from pg_tables where schemaname = current_schema()`;
  const { rows } = await transact(db, (tx) => query.execute(tx));
  return rows.map((row) => ({ ...row, bytes: Number(row.bytes) }));
}

/** What the store takes on its disk. `file` is SQLite's. */
export async function storeBytes(db: Database, file: string): Promise<number> {
  const sizes = isPostgres(db)
    ? (await tablesOf(db)).map(({ bytes }) => bytes)
    : [file, `${file}-wal`].map((each) => statSync(each, { throwIfNoEntry: false })?.size ?? 0);
  return sum(sizes);
}

async function shrinkSqlite(db: Database, file: string, idle: boolean): Promise<string | undefined> {
  const read = async (name: string) =>
    (await sql.raw<Record<string, number>>(`pragma ${name}`).execute(db)).rows[0]?.[name] ?? 0;
  // Only `exec` runs these statements to their end. It takes the store's turn, like any other writer in this process.
  const direct = new Libsql(file);
  const exec = (text: string) => db.connection().execute(async () => void direct.exec(text));
  try {
    await exec("pragma busy_timeout = 30000");
    const free = await read("freelist_count");
    if ((await read("auto_vacuum")) === INCREMENTAL) {
      for (let left = free; left > 0; left -= PAGES_A_STEP) {
        await exec(`pragma incremental_vacuum(${PAGES_A_STEP})`);
        await sleep(PAUSE_MS);
      }
    } else if (free > 0) {
      // A store from before format 6 has to be written anew, once.
      if (!idle && ((await read("page_count")) - free) * (await read("page_size")) > QUICK_BYTES)
        return "The store will reuse what was freed. To shrink its file, run `ratchet gc` once while no cycle or `serve` runs.";
      await exec("pragma auto_vacuum = incremental; vacuum");
    }
    // This holds writers off while it waits for readers.
    await exec("pragma busy_timeout = 1000; pragma wal_checkpoint(truncate)");
    return undefined;
  } finally {
    direct.close();
  }
}

/** Only VACUUM FULL shrinks a table's file, and it locks the table for as long as it takes. */
async function shrinkPostgres(db: Database): Promise<string | undefined> {
  const large: string[] = [];
  for (const { schema, name, bytes } of await tablesOf(db)) {
    if (!PRUNED_TABLES.test(name)) continue;
    if (bytes > QUICK_BYTES) large.push(`${schema}.${name}`);
    // A large table is left to autovacuum, which no time-out of ours cuts off.
    else await sql`vacuum (full, skip_locked) ${sql.id(schema, name)}`.execute(db);
  }
  if (large.length === 0) return undefined;
  return `PostgreSQL will reuse what was freed in its large tables. To shrink their files, run \`VACUUM FULL ${large.join(", ")}\` while no cycle or \`serve\` runs.`;
}

/** Gives free space back to the file system. Where that would hold up other work, it says what a person can do. */
export const shrink = (db: Database, file: string, idle: boolean) =>
  isPostgres(db) ? shrinkPostgres(db) : shrinkSqlite(db, file, idle);
