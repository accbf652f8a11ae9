import { existsSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";

/** Reads a project's store with plain SQL, and none of the product's code. */
export function watchStore(dir) {
  const file = join(dir, ".ratchet", "store.db");
  const statements = new Map();
  let database;

  /** No rows until the product has made its tables. */
  function rows(sql) {
    if (!database && !existsSync(`${file}-wal`) && !existsSync(join(dir, ".ratchet", "host.log"))) return [];
    try {
      database ??= new Libsql(file);
      if (!statements.has(sql)) statements.set(sql, database.prepare(sql));
      return statements.get(sql).all();
    } catch (error) {
      // While the disk is full, or the store is being made or recovered.
      if (statements.size === 0 && /no such table|locked|disk/.test(error.message)) return [];
      database.exec("pragma busy_timeout = 30000");
      return database.prepare(sql).all();
    }
  }

  return {
    exists: () => existsSync(file),
    /** How far the round has come. */
    position() {
      const sql = "select (select count(*) from ledger) as entries, (select count(*) from trials) as trials";
      return rows(sql)[0] ?? { entries: 0, trials: 0 };
    },
    ledger: () =>
      rows("select key, at, events from ledger order by revision").map(({ key, at, events }) => ({
        key: key.replace(/:[0-9a-f-]{36}$/, ""),
        at,
        events: JSON.parse(events),
      })),
    /** `reply` is the id of the model's reply that the harness answered with. */
    trials: () =>
      rows("select trials.*, trace from trials join traces on trial = id order by at").map((row) => ({
        name: `${row.case_id} on ${row.tree.slice(0, 8)}, repeat ${row.repeat}`,
        status: row.status,
        reason: row.reason,
        at: row.at,
        reply: /reply-\d+/.exec(JSON.parse(row.trace).stderr)?.[0],
      })),
    chargedUsd: () => (rows("select sum(paid + reserved) as nanos from spend")[0]?.nanos ?? 0) / 1e9,
    close: () => database?.close(),
  };
}
