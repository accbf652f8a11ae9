import { open } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { CompiledQuery } from "kysely";
import { isPostgres, transact } from "./dialect.ts";
import type { Database } from "./schema.ts";

const FLUSH_AFTER_MS = 20;
const [DEFERRED, AT_ONCE] = ["normal", "full"].map((level) => CompiledQuery.raw(`pragma synchronous = ${level}`)) as [
  CompiledQuery,
  CompiledQuery,
];

const flushers = new WeakMap<Database, () => void>();

/** Gives a function after which the file is flushed soon, once for all who ask meanwhile. */
function flusherOf(file: string): () => void {
  let [wanted, flushing] = [false, false];
  async function flush(): Promise<void> {
    for (flushing = true; wanted; ) {
      await sleep(FLUSH_AFTER_MS, undefined, { ref: false });
      wanted = false;
      // A log that is gone was flushed into the store, and a failing disk fails the next write.
      await open(file, "r")
        .then((handle) => handle.datasync().finally(() => handle.close()))
        .catch(() => {});
    }
    flushing = false;
  }
  return () => {
    wanted = true;
    if (!flushing) void flush();
  };
}

/**
 * Like `transact`, for what is written with every trial and model call. SQLite would stop the whole process until the
 * disk has the commit, so here another thread flushes its log just afterwards. The commit is seen at once, and outlives
 * any kill. Only a power cut in between loses it, and never once a decision, which flushes the log, has followed it.
 */
export function transactOften<T>(db: Database, work: (tx: Database) => Promise<T>): Promise<T> {
  if (isPostgres(db)) return transact(db, work);
  return db.connection().execute(async (own) => {
    if (!flushers.has(db)) {
      const { rows } = await own.executeQuery<{ file: string }>(CompiledQuery.raw("pragma database_list"));
      // SQLite takes no lock on the log, so closing a second descriptor of it drops none.
      flushers.set(db, flusherOf(`${rows[0]?.file}-wal`));
    }
    await own.executeQuery(DEFERRED);
    try {
      return await transact(own, work);
    } finally {
      await own.executeQuery(AT_ONCE);
      flushers.get(db)?.();
    }
  });
}
