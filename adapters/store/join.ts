import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../core/errors.ts";
import { isLocked } from "../file-lock.ts";
import { writeWhole } from "../write-whole.ts";
import { copyStore, hasHistory, hasTraces, isCoveredBy } from "./copy.ts";
import { createMarks, projectId } from "./marks.ts";
import type { Database } from "./schema.ts";
import { openSqlite } from "./sqlite.ts";

/** What a folder remembers of the database that holds its history. */
interface Note {
  project: string;
  store: string;
}

export const sqliteFile = (stateDir: string) => join(stateDir, "store.db");
const noteFile = (stateDir: string) => join(stateDir, "database.json");

function readNote(stateDir: string): Note | undefined {
  try {
    return JSON.parse(readFileSync(noteFile(stateDir), "utf8")) as Note;
  } catch {
    return undefined;
  }
}

export const hasMoved = (stateDir: string) => existsSync(noteFile(stateDir));

/** A shell that lacks the variable would see an empty or stale history, and begin a second one. */
export function refuseIfMoved(stateDir: string): void {
  const note = readNote(stateDir);
  if (!note) return;
  throw new InputError(
    `This project's history is in ${note.store}, and RATCHET_DATABASE_URL is not set. Export it, or put it in a .env file beside the config. ` +
      `To go on in SQLite, without what happened since the move, delete ${noteFile(stateDir)}.`,
  );
}

async function bringSqliteAlong(stateDir: string, db: Database, label: string): Promise<boolean> {
  const file = sqliteFile(stateDir);
  if (!existsSync(file)) return false;
  const local = await openSqlite(file);
  try {
    if (!(await hasHistory(local)) && !(await hasTraces(local))) return false;
    if (!(await hasHistory(db)) && isLocked(join(stateDir, "host.lock"))) {
      throw new InputError(
        `${file} cannot be moved to ${label} while a host is using it. Stop \`ratchet serve\`, or let the cycle end, and try again.`,
      );
    }
    if (await copyStore(local, db)) return true;
    if (await isCoveredBy(local, db)) return false;
    throw new InputError(
      `${file} and ${label} hold different histories. To keep the file's, name an empty database or a new ?schema= in ` +
        "RATCHET_DATABASE_URL, and Ratchet copies it there. To use the database's, move the file away.",
    );
  } finally {
    await local.destroy();
  }
}

/**
 * Makes sure that a folder and a database belong together, and notes that they do. False while there is nothing
 * to judge by. `vet` throws if the database's history is another agent's.
 */
export async function joinDatabase(
  { stateDir, db, label }: { stateDir: string; db: Database; label: string },
  vet: () => Promise<boolean>,
  notify: (line: string) => void,
): Promise<boolean> {
  const marks = createMarks(db);
  const note = readNote(stateDir);
  if (note && note.project === (await marks.get("project"))) return true;
  if (note) {
    throw new InputError(
      `This project's history was in ${note.store}. RATCHET_DATABASE_URL names ${label}, which does not hold it. Correct the URL, ` +
        `or restore the database. To go on with this one as it is, delete ${noteFile(stateDir)}.`,
    );
  }
  if (await bringSqliteAlong(stateDir, db, label)) {
    notify(`Copied this project's history from ${sqliteFile(stateDir)} to ${label}. The file is no longer used.`);
  } else if (!((await hasHistory(db)) && (await vet()))) return false;

  writeWhole(
    noteFile(stateDir),
    `${JSON.stringify({ project: await projectId(marks), store: label } satisfies Note)}\n`,
  );
  return true;
}
