import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { lstat, readdir, rm, truncate } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { mirrorDir } from "../../activities/mirror.ts";
import { packObjects } from "../../adapters/git/pack.ts";
import { logFile } from "../../adapters/log.ts";
import type { Project } from "../../adapters/project.ts";
import { removeUnused, unusedSetups } from "../../adapters/sandbox/setup/unused.ts";
import { filesOfDatabase } from "../../adapters/sqlite-files.ts";
import { type Amount, amountOf, LEAST_AGE_MS } from "../../core/gc.ts";
import { openCycle } from "../../core/state.ts";
import { isServed } from "../host/attach.ts";
import { hostFiles } from "../host/files.ts";
import { tryTurn } from "../turn.ts";

export const LOG_BYTES = 10 * 2 ** 20;
/** A new one takes a while to set up, and is not much smaller. */
const TEMPORAL_BYTES = 4 * 2 ** 20;
/** What a killed writer leaves: half a repository, a ref, a pack, or a store that was being restored. */
const DRAFT = /^(harness\.git\..+\.(tmp|old)|tmp_.+|\.tmp-.+|restoring\.db.*)$/;

const statOf = (path: string) => lstat(path).catch(() => undefined);
const namesIn = (dir: string) => readdir(dir).catch(() => []);

async function bytesAt(path: string): Promise<number> {
  const stats = await statOf(path);
  let bytes = (stats?.blocks ?? 0) * 512;
  if (stats?.isDirectory()) for (const name of await namesIn(path)) bytes += await bytesAt(join(path, name));
  return bytes;
}

const measure = async (paths: string[]) =>
  amountOf(await Promise.all(paths.map(async (path) => ({ bytes: await bytesAt(path) }))));

async function remove(paths: string[], dryRun: boolean): Promise<Amount> {
  const amount = await measure(paths);
  if (!dryRun) for (const path of paths) await rm(path, { recursive: true, force: true });
  return amount;
}

/** Its end goes to `host.log.1`, and it starts again empty. */
async function log({ stateDir }: Project, dryRun: boolean): Promise<Amount> {
  const [file, older] = [logFile(stateDir), `${logFile(stateDir)}.1`];
  const size = (await statOf(file))?.size ?? 0;
  if (size <= LOG_BYTES) return amountOf([]);
  const bytes = size - LOG_BYTES + ((await statOf(older))?.size ?? 0);
  if (!dryRun) {
    await pipeline(createReadStream(file, { start: size - LOG_BYTES }), createWriteStream(older));
    await truncate(file);
  }
  return amountOf([{ bytes }]);
}

/** Temporal drops a history after a day, and its file never shrinks. With nothing under way it holds nothing of use. */
async function temporal(project: Project, dryRun: boolean): Promise<Amount> {
  const files = filesOfDatabase(hostFiles(project).temporal).filter(existsSync);
  const isLarge = (await measure(files)).bytes > TEMPORAL_BYTES;
  const turn = isLarge && !(await isServed(project)) && (await tryTurn(project, "host"));
  if (!turn) return amountOf([]);
  try {
    const state = await project.store.ledger.state();
    // A schedule remembers the run that it has missed, and a killed host may have left its server running.
    const inUse = openCycle(state) || state.schedule || existsSync(hostFiles(project).record);
    return await remove(inUse ? [] : files, dryRun);
  } finally {
    await turn.release();
  }
}

async function drafts(project: Project, dryRun: boolean): Promise<Amount> {
  const stale: string[] = [];
  for (const dir of [project.stateDir, mirrorDir(project), join(mirrorDir(project), "objects", "pack")]) {
    for (const name of await namesIn(dir)) {
      const changed = DRAFT.test(name) && (await statOf(join(dir, name)))?.mtimeMs;
      if (changed && Date.now() - changed > LEAST_AGE_MS) stale.push(join(dir, name));
    }
  }
  return remove(stale, dryRun);
}

async function git(project: Project, dryRun: boolean): Promise<Amount> {
  const dir = mirrorDir(project);
  if (dryRun || !existsSync(join(dir, "HEAD"))) return amountOf([]);
  const before = await bytesAt(dir);
  await packObjects(dir);
  const bytes = before - (await bytesAt(dir));
  return amountOf(bytes > 0 ? [{ bytes }] : []);
}

async function setups(_project: Project, dryRun: boolean): Promise<Amount> {
  const amount = await measure(await unusedSetups());
  if (!dryRun) await removeUnused();
  return amount;
}

/** Each clears one kind of file, and says what that frees. */
export const FILE_SWEEPS = { log, temporal, drafts, git, setups };
