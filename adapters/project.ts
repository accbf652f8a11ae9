import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError, messageOf, RatchetError } from "../core/errors.ts";
import { readEnv } from "./config/env.ts";
import { hasMoved, joinDatabase, refuseIfMoved, sqliteFile } from "./store/join.ts";
import { parseDatabaseUrl } from "./store/postgres-url.ts";
import { openSqlite } from "./store/sqlite.ts";
import { createStore, type Store } from "./store/store.ts";

/** A config file, and the state that lies beside it. */
export interface Project {
  configFile: string;
  dir: string;
  stateDir: string;
  store: Store;
  /** Whether other machines can reach the store. */
  shared: boolean;
  close(): Promise<void>;
}

export type Place = Pick<Project, "configFile" | "dir" | "stateDir">;

export function placeOf(file: string): Place {
  const configFile = resolve(file);
  return { configFile, dir: dirname(configFile), stateDir: join(dirname(configFile), ".ratchet") };
}

export function databaseUrl({ dir, stateDir }: Place): string | undefined {
  try {
    return readEnv(dir).RATCHET_DATABASE_URL?.trim();
  } catch (error) {
    // A .env that cannot be read does not keep a project in SQLite from a rollback.
    const url = process.env.RATCHET_DATABASE_URL?.trim();
    if (url || (existsSync(sqliteFile(stateDir)) && !hasMoved(stateDir))) return url;
    throw error;
  }
}

const openPostgres = async (url: string) => (await import("./store/postgres.ts")).openPostgres(url);

export function makeStateDir({ dir, stateDir }: Place): void {
  try {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    // A kill or a full disk may have left it empty.
    const ignore = join(stateDir, ".gitignore");
    if (!statSync(ignore, { throwIfNoEntry: false })?.size) writeFileSync(ignore, "*\n");
  } catch (error) {
    throw new RatchetError(
      `Ratchet keeps its state in ${stateDir}, and cannot write there: ${messageOf(error)}. Make ${dir} writable.`,
    );
  }
}

async function openShared(place: Place, url: string, say: (line: string) => void): Promise<Project> {
  const db = await openPostgres(url);
  const store = createStore(db);
  const { label } = parseDatabaseUrl(url);
  const vet = async () =>
    readEnv(place.dir).RATCHET_SAME_AGENT === "1" ||
    (await import("./same-agent.ts")).isSameAgent(place.configFile, store, label);
  const tryToJoin = () => joinDatabase({ ...place, db, label }, vet, say);
  const joined = await tryToJoin().catch(async (error: unknown) => {
    await store.close();
    throw error;
  });
  async function close(): Promise<void> {
    // This command may have begun the history. If the note fails, the next one says why.
    if (!joined) await tryToJoin().catch(() => {});
    await store.close();
  }
  return { ...place, store, shared: true, close };
}

export interface Opening {
  /** Traces need no config, so their commands may begin a store in any folder. */
  anywhere?: boolean;
  /** Told when the history moves into a shared database. Default: stderr. */
  say?: (line: string) => void;
}

const toStderr = (line: string) => void process.stderr.write(`${line}\n`);

/** Opens the store without needing the config, so that a broken config never stands in the way of a rollback. */
export async function openProject(file: string, { anywhere, say = toStderr }: Opening = {}): Promise<Project> {
  const place = placeOf(file);
  const signs = [place.configFile, anywhere ? place.dir : sqliteFile(place.stateDir)];
  if (!signs.some(existsSync) && !hasMoved(place.stateDir)) {
    throw new InputError(
      `There is no config at ${place.configFile}. Run \`ratchet init\` to write one, or name yours with -c.`,
    );
  }
  makeStateDir(place);
  const url = databaseUrl(place);
  if (url) return openShared(place, url, say);
  refuseIfMoved(place.stateDir);
  const store = createStore(await openSqlite(sqliteFile(place.stateDir)));
  return { ...place, store, shared: false, close: () => store.close() };
}

/** The project as a trial worker sees it. Away from the project's folder that is the store alone, and nothing is written. */
export async function openForWorker(file: string): Promise<Project> {
  const place = placeOf(file);
  if (existsSync(place.configFile)) return openProject(file);
  const url = databaseUrl(place);
  if (!url) {
    throw new InputError(
      `A worker needs the project's store, and there is neither RATCHET_DATABASE_URL nor a config at ${place.configFile}. ` +
        "Set the variable to the host's PostgreSQL URL, in the environment or in a .env file here.",
    );
  }
  const store = createStore(await openPostgres(url));
  return { ...place, store, shared: true, close: () => store.close() };
}
