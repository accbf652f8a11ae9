import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { endCycle } from "../activities/finish.ts";
import { mirrorDir } from "../activities/mirror.ts";
import { tryLock } from "../adapters/file-lock.ts";
import { databaseUrl, makeStateDir, type Place, type Project, placeOf } from "../adapters/project.ts";
import { removeDatabase } from "../adapters/sqlite-files.ts";
import { closeAsOneFile, readBackup, replaceStore } from "../adapters/store/backup.ts";
import { refuseIfMoved, sqliteFile } from "../adapters/store/join.ts";
import { openSqlite } from "../adapters/store/sqlite.ts";
import { createStore, type Store } from "../adapters/store/store.ts";
import { ConflictError, InputError } from "../core/errors.ts";
import { openCycle } from "../core/state.ts";
import { lastHeadFile } from "./audit/last-head.ts";
import { markReported } from "./cancel.ts";
import { forgetDeploysAfter } from "./follow-up/checkouts.ts";
import { hostFiles } from "./host/files.ts";
import { withProject } from "./project.ts";
import { isHeld, lockFile } from "./turn.ts";
import { verify } from "./verify.ts";

const JOBS = ["serve", "host"];

const stillRunning = ({ dir }: Place) =>
  new ConflictError(
    `A cycle or \`ratchet serve\` is running for ${dir}. Stop \`serve\`, or end the cycle with \`ratchet cancel\`, then try again. Nothing was changed.`,
  );

/** Its workflow is ahead of the store by now, or gone, and nobody expects a restore to begin spending. */
async function endOpenCycle(store: Store): Promise<string | null> {
  const open = openCycle(await store.ledger.state());
  if (!open) return null;
  const reason =
    "It was open when the backup was made. Finished trials and waiting patches are kept for the next cycle.";
  await endCycle(store, open.id, { outcome: "cancelled", reason });
  await markReported({ store }, open.id);
  return open.id;
}

/** These tell of a later time than the store, and all are made again. */
function removeDerived(place: Place): void {
  removeDatabase(hostFiles(place).temporal);
  for (const path of [lastHeadFile(place), mirrorDir(place)]) rmSync(path, { recursive: true, force: true });
}

async function check(project: Project, revision: number) {
  await forgetDeploysAfter(project.stateDir, revision);
  const { ok, problems, entries } = await verify(project, { repair: true });
  return { ok, problems, entries, live: (await project.store.ledger.state()).live?.name ?? null };
}

async function swapIn(place: Place, file: string) {
  const [store, draft] = [sqliteFile(place.stateDir), join(place.stateDir, "restoring.db")];
  const aside = existsSync(store)
    ? join(place.stateDir, `replaced-${new Date().toISOString().replace(/\D/g, "")}.db`)
    : null;
  try {
    readBackup(file, draft);
    const db = await openSqlite(draft);
    const restored = createStore(db);
    const { revision } = await restored.ledger.state();
    const cancelled = await endOpenCycle(restored);
    await closeAsOneFile(db);
    replaceStore(store, draft, aside ?? `${store}.orphaned`, () => removeDerived(place));
    return { revision, cancelled, replaced: aside };
  } finally {
    removeDatabase(draft);
  }
}

/** Puts a backup in the place of the project's SQLite store, which may be damaged or gone. Killed, it leaves one or the other. */
export async function restore(configFile: string, file: string) {
  const place = placeOf(configFile);
  if (!existsSync(place.configFile) && !existsSync(place.stateDir))
    throw new InputError(
      `There is no config at ${place.configFile}. Run this in the project's folder, or name its config with -c.`,
    );
  if (databaseUrl(place)) {
    throw new InputError(
      "RATCHET_DATABASE_URL is set, so this project's history is in PostgreSQL. Restore it with pg_restore, then run `ratchet restore --in-place`.",
    );
  }
  refuseIfMoved(place.stateDir);
  makeStateDir(place);
  const locks = JOBS.map((job) => tryLock(lockFile(place, job), 200));
  try {
    if (locks.includes(undefined)) throw stillRunning(place);
    const { revision, ...done } = await swapIn(place, resolve(file));
    return { ...(await withProject(configFile, (project) => check(project, revision))), ...done };
  } finally {
    for (const lock of locks) lock?.release();
  }
}

/** Brings the folder into line with a database that was restored by other means, such as pg_restore. */
export async function restoreInPlace(project: Project): Promise<Restored> {
  for (const job of JOBS) if (await isHeld(project, job)) throw stillRunning(project);
  const { revision } = await project.store.ledger.state();
  const cancelled = await endOpenCycle(project.store);
  removeDerived(project);
  return { ...(await check(project, revision)), cancelled, replaced: null };
}

export type Restored = Awaited<ReturnType<typeof restore>>;
