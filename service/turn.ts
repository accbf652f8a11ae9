import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isLocked, tryLock } from "../adapters/file-lock.ts";
import type { Place, Project } from "../adapters/project.ts";
import { hashOf } from "../core/hash.ts";

// Some jobs are for one process at a time. In one folder an OS lock decides whose turn it is. Folders that share a
// store also need a lease in it, which runs out when its holder dies.

const LEASE_MS = 20_000;
const RENEW_EVERY_MS = 4000;

export const lockFile = ({ stateDir }: Place, job: string) => join(stateDir, `${job}.lock`);

async function leaseOf(project: Project, job: string) {
  const key = `lease:${job}`;
  const us = hashOf([hostname(), project.stateDir]);
  const stored = await project.store.marks.get(key);
  const [holder, until] = stored?.split(" ") ?? [];
  const elsewhere = holder !== us && Number(until) > Date.now();
  const hold = async (ms: number) => !elsewhere && project.store.marks.swap(key, stored, `${us} ${Date.now() + ms}`);
  return { elsewhere, hold };
}

export const heldHere = (project: Project, job: string) => isLocked(lockFile(project, job));

export const isHeld = async (project: Project, job: string) =>
  heldHere(project, job) || (project.shared && (await leaseOf(project, job)).elsewhere);

/** Undefined when another process has the turn. `lost` aborts if another machine takes over after an outage. */
export async function tryTurn(project: Project, job: string, waitMs = 0) {
  const lock = tryLock(lockFile(project, job), waitMs);
  if (!lock) return undefined;
  const lost = new AbortController();
  if (!project.shared) return { lost: lost.signal, release: async () => lock.release() };

  const hold = async (ms: number) => (await leaseOf(project, job)).hold(ms);
  let taken = false;
  try {
    taken = await hold(LEASE_MS);
  } finally {
    if (!taken) lock.release();
  }
  if (!taken) return undefined;
  let renewing: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    renewing = renewing.then(async () => (await hold(LEASE_MS)) || lost.abort()).catch(() => {});
  }, RENEW_EVERY_MS);
  async function release(): Promise<void> {
    clearInterval(timer);
    await renewing.then(() => hold(0)).catch(() => {});
    lock?.release();
  }
  return { lost: lost.signal, release };
}

/** Waits for the turn, and does the job. */
export async function inTurn<T>(project: Project, job: string, work: () => Promise<T>): Promise<T> {
  for (; ; await sleep(100)) {
    const turn = await tryTurn(project, job);
    if (turn) return work().finally(turn.release);
  }
}
