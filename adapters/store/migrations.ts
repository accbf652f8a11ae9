import { sql } from "kysely";
import { messageOf, RatchetError } from "../../core/errors.ts";
import { isPostgres, transactAlone } from "./dialect.ts";
import { TRACE_MIGRATION } from "./imported/tables.ts";
import type { Database } from "./schema.ts";
import { COUNTING_TRIGGERS } from "./trial-hours.ts";

type Statement = string | { sqlite: string[]; postgres: string[] };

/** Migration n is at index n − 1. A released one never changes. All SQL but triggers is common to both databases. */
export const MIGRATIONS: Statement[][] = [
  [
    `create table ledger (revision integer primary key, key text not null unique, at text not null,
       events text not null, hash text not null)`,
    "create table blobs (hash text primary key, content bytea not null)",
    "create table splits (key text primary key, split text not null, case_id text, moved text)",
    `create table trials (id text primary key, context text not null, tree text not null, case_hash text not null,
       repeat integer not null, scope text not null, case_id text not null, split text not null, status text not null,
       score double precision, ending text, reason text not null, usd double precision not null,
       input_tokens integer not null, output_tokens integer not null, ms integer not null, at text not null)`,
    "create index trials_by_tree on trials (context, tree, repeat)",
    "create index trials_by_scope on trials (scope)",
    "create table traces (trial text primary key, trace text not null)",
    `create table spend (scope text primary key, paid bigint not null, reserved bigint not null,
       input_tokens bigint not null, output_tokens bigint not null, ms bigint not null)`,
    "create table progress (scope text primary key, step text not null)",
  ],
  [
    "create table marks (key text primary key, value text not null)",
    "alter table spend add column at text not null default ''",
    "create index trials_by_time on trials (at)",
  ],
  [
    "create table leases (id text primary key, kind text not null, until bigint not null)",
    "create table claims (batch text, position integer, lane integer not null, primary key (batch, position))",
  ],
  TRACE_MIGRATION,
  [
    "drop index trials_by_time",
    "create index trials_by_time on trials (at, id)",
    `create table trial_hours (hour text, lane integer, trials bigint not null, changes bigint not null,
       primary key (hour, lane))`,
    COUNTING_TRIGGERS,
    "insert into trial_hours select substr(at, 1, 13), 0, count(*), count(*) from trials group by substr(at, 1, 13)",
  ],
  [
    "create table imported_gone (id text primary key, added double precision not null)",
    "create index imported_gone_by_age on imported_gone (added)",
  ],
];

const UNDEFINED_TABLE = "42P01";

async function versionOf(db: Database): Promise<number> {
  const row = await db.selectFrom("migrations").select(db.fn.max<number>("version").as("version")).executeTakeFirst();
  return row?.version ?? 0;
}

/**
 * Applies what is missing in one transaction. `guards` are the dialect's own statements for a new store, and `prepare`
 * makes a place for it.
 */
export async function migrate(
  db: Database,
  label: string,
  guards: string[],
  prepare?: (tx: Database) => Promise<void>,
): Promise<void> {
  const found = await versionOf(db).catch((error: unknown) => {
    if ((error as { code?: string }).code === UNDEFINED_TABLE || /no such table/.test(messageOf(error))) return 0;
    throw error;
  });
  if (found === MIGRATIONS.length) return;
  await transactAlone(db, async (tx) => {
    await prepare?.(tx);
    await sql`create table if not exists migrations (version integer primary key)`.execute(tx);
    // Another process may have got here first.
    const from = await versionOf(tx);
    if (from > MIGRATIONS.length) {
      throw new RatchetError(
        `${label} is in format ${from}, written by a newer Ratchet; this one reads up to format ${MIGRATIONS.length}. Upgrade Ratchet.`,
      );
    }
    for (const [index, statements] of MIGRATIONS.entries()) {
      if (index < from) continue;
      const own = statements.flatMap((each) =>
        typeof each === "string" ? each : each[isPostgres(tx) ? "postgres" : "sqlite"],
      );
      for (const statement of index === 0 ? [...own, ...guards] : own) await sql.raw(statement).execute(tx);
      await tx
        .insertInto("migrations")
        .values({ version: index + 1 })
        .execute();
    }
  });
}
