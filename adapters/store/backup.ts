import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  openSync,
  readdirSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import Libsql from "libsql";
import { ConflictError, InputError, messageOf } from "../../core/errors.ts";
import { LEAST_AGE_MS } from "../../core/gc.ts";
import { removeDatabase, SIDE_FILES } from "../sqlite-files.ts";
import { MIGRATIONS } from "./migrations.ts";
import type { Database } from "./schema.ts";

function flush(path: string): void {
  const handle = openSync(path, "r");
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}

/** The store holds cases and traces, so its copy is for its owner alone. */
const createPrivate = (file: string) => writeFileSync(file, "", { mode: 0o600, flag: "wx" });

const DRAFT = ".ratchet-draft";

/** A backup that is killed leaves its draft, as large as the store. One that is being written has changed just now. */
function removeOldDrafts(folder: string): void {
  try {
    const drafts = readdirSync(folder).flatMap((name) => (name.endsWith(DRAFT) ? [join(folder, name)] : []));
    for (const draft of drafts) if (Date.now() - statSync(draft).mtimeMs > LEAST_AGE_MS) removeDatabase(draft);
  } catch {
    // A folder may take a file and yet not be listed, and a draft may be another user's.
  }
}

/** Writes the store as it is at one instant, and holds up no writer in another process. A failure leaves `file` as it was. */
export async function writeBackup(db: Database, file: string): Promise<void> {
  // Not by process id, which in a container is that of the backup that was killed before.
  const draft = `${file}.${randomUUID()}${DRAFT}`;
  removeOldDrafts(dirname(file));
  try {
    createPrivate(draft);
    await sql`vacuum into ${draft}`.execute(db);
    flush(draft);
    renameSync(draft, file);
    flush(dirname(file));
  } finally {
    removeDatabase(draft);
  }
}

function reading<T>(file: string, use: (database: Libsql.Database, first: (query: string) => unknown) => T): T {
  const database = new Libsql(file);
  try {
    return use(database, (query) => (database.prepare(query).raw().all()[0] as unknown[] | undefined)?.[0]);
  } finally {
    database.close();
  }
}

const FORMAT = "select max(version) from migrations, (select count(hash) from ledger)";

export function isStore(file: string): boolean {
  try {
    return reading(file, (_, first) => Boolean(first(FORMAT)));
  } catch {
    return false;
  }
}

/** Copies a backup to `draft`, if it is whole and this release can read it. */
export function readBackup(file: string, draft: string): void {
  const refusal = (why: string) => new InputError(`${file} ${why} Nothing was changed.`);
  if (!existsSync(file)) throw refusal("does not exist. Name a file that `ratchet backup` wrote.");
  try {
    reading(file, (_, first) => {
      const format = Number(first(FORMAT));
      if (format > MIGRATIONS.length)
        throw refusal(`is in format ${format}, written by a newer Ratchet. Upgrade Ratchet.`);
      const check = first("pragma integrity_check(1)");
      if (check !== "ok") throw new Error(String(check));
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw refusal(
      `is damaged, or is no backup of Ratchet's (${messageOf(error)}). Name a file that \`ratchet backup\` wrote.`,
    );
  }
  removeDatabase(draft);
  createPrivate(draft);
  reading(file, (database) => database.prepare("vacuum into ?").run([draft]));
}

/** Leaves nothing in a log beside the file, so that a rename moves the whole store. */
export async function closeAsOneFile(db: Database): Promise<void> {
  await sql`pragma journal_mode = delete`.execute(db);
  await db.destroy();
}

/**
 * Locks a store that no other process has open, with all of it in its one file. Undefined for one that is too
 * damaged to be open anywhere.
 */
function lockAlone(file: string): Libsql.Database | undefined {
  let database: Libsql.Database | undefined;
  try {
    database = new Libsql(file);
    // SQLite leaves WAL mode only for its last connection.
    database.exec("pragma busy_timeout = 2000; pragma journal_mode = delete; begin exclusive");
    return database;
  } catch (error) {
    database?.close();
    if (!/locked|busy/i.test(messageOf(error))) return undefined;
    throw new ConflictError(
      `Another process has ${file} open, such as \`ratchet view\`, \`eval\` or \`worker\`. Stop it, then try again. Nothing was changed.`,
    );
  }
}

/** Puts `draft` in the store's place with one rename, and keeps the store as `aside`. `first` runs once that is sure. */
export function replaceStore(file: string, draft: string, aside: string, first: () => void): void {
  const lock = existsSync(file) ? lockAlone(file) : undefined;
  try {
    first();
    flush(draft);
    if (existsSync(file)) {
      try {
        linkSync(file, aside);
      } catch {
        // Not every file system has links.
        renameSync(file, aside);
      }
    }
    // A log that is left over would be played into the new store.
    for (const end of SIDE_FILES) if (existsSync(`${file}${end}`)) renameSync(`${file}${end}`, `${aside}${end}`);
    renameSync(draft, file);
    flush(dirname(file));
  } finally {
    lock?.close();
  }
}
