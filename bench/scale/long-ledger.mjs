import { openProject } from "../../dist/adapters/project.js";
import { bulkInsert } from "../../dist/adapters/store/bulk.js";
import { sqliteFile } from "../../dist/adapters/store/join.js";
import { openSqlite } from "../../dist/adapters/store/sqlite.js";
import { entryHash } from "../../dist/core/ledger.js";

const addEntries = bulkInsert("ledger", ["revision", "key", "at", "events", "hash"], "do nothing");

/**
 * Repeats the last cycle's entries under new ids until there are so many cycles, which running them would take an hour
 * to do. That cycle has to have one patch, which it rejected. Gives the number of entries.
 */
export async function lengthenLedger(config, total) {
  const project = await openProject(config);
  const [entries, { cycles }] = [await project.store.ledger.entries(), await project.store.ledger.state()];
  const lastOf = (type) => entries.findLastIndex(({ events }) => events.some((event) => event.type === type));
  const model = entries.slice(lastOf("cycle-started"), lastOf("cycle-ended") + 1);
  const ids = new RegExp(`\\b([cp])${cycles.size}\\b`, "g");
  const rows = [];
  let { revision, hash } = entries.at(-1);
  for (let number = cycles.size + 1; number <= total; number++) {
    const renamed = (text) => text.replace(ids, (_id, kind) => kind + number);
    for (const { key, at, events } of model) {
      const row = { revision: ++revision, key: renamed(key), at, events: renamed(JSON.stringify(events)) };
      hash = entryHash(hash, { ...row, events: JSON.parse(row.events) });
      rows.push({ ...row, hash });
    }
  }
  const db = await openSqlite(sqliteFile(project.stateDir));
  await db.transaction().execute((tx) => addEntries(tx, rows));
  await Promise.all([db.destroy(), project.close()]);
  return revision;
}
