import Libsql from "libsql";
import { messageOf } from "../core/errors.ts";

/**
 * Takes an OS lock on a file, or gives undefined when another process holds it. The OS lets go when the holder dies,
 * however it dies. Node has no call for this, so SQLite makes it.
 */
export function tryLock(file: string, waitMs = 0): { release(): void } | undefined {
  const database = new Libsql(file);
  try {
    database.exec(`pragma busy_timeout = ${waitMs}; pragma journal_mode = off; begin exclusive`);
    return { release: () => void database.close() };
  } catch (error) {
    database.close();
    if (/locked|busy/i.test(messageOf(error))) return undefined;
    throw error;
  }
}

export function isLocked(file: string): boolean {
  // The wait outlasts another process's look, which holds the lock for an instant.
  const lock = tryLock(file, 10);
  lock?.release();
  return !lock;
}
