import { randomUUID } from "node:crypto";
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { BudgetExhausted } from "../core/budget.ts";
import { InputError, messageOf, RatchetError } from "../core/errors.ts";

/** With less than this, a disk counts as full. */
const LEAST_BYTES = 2 ** 20;
const CODES = new Set(["ENOSPC", "EDQUOT", "SQLITE_FULL"]);
/** How Node and SQLite say it, also when another message quotes them. */
const QUOTED = /\bENOSPC: no space left|\bEDQUOT: |database or disk is full/;

/** It says nothing about the work, which can go on once there is room. */
export class DiskFull extends RatchetError {}

const diskFull = (place: string, cause?: unknown) =>
  new DiskFull(`The disk that holds ${place} is full. Free some space there and try again; no finished work is lost.`, {
    cause,
  });

/** Where a project's commands write: beside its config, and to scratch folders. */
export const foldersOf = ({ dir, stateDir }: { dir: string; stateDir: string }) => [stateDir, dir, tmpdir()];

function isFull(folder: string): boolean {
  const probe = join(folder, `.ratchet-room-${randomUUID()}.swp`);
  try {
    const { blocks, bavail, bsize, files, ffree } = statfsSync(folder);
    // A file system that gives no figures has zeros for its totals.
    if ((bavail * bsize >= LEAST_BYTES || blocks === 0) && (ffree > 0 || files === 0)) return false;
    // Root may have blocks set aside.
    try {
      writeFileSync(probe, Buffer.alloc(LEAST_BYTES), { flag: "wx" });
    } finally {
      rmSync(probe, { force: true });
    }
    return false;
  } catch (error) {
    return CODES.has((error as NodeJS.ErrnoException).code ?? "");
  }
}

/** The error for the first of the folders that has no room now. */
export function fullAmong(folders: string[], cause?: unknown): DiskFull | undefined {
  const full = folders.find(isFull);
  return full === undefined ? undefined : diskFull(full, cause);
}

export function throwIfFull(folders: string[]): void {
  const full = fullAmong(folders);
  if (full) throw full;
}

/**
 * The full disk behind an error, if there is one. It shows in many guises: SQLite speaks of I/O, git of a bad object
 * and Temporal of a server that is away. So while one of the folders has no room, that is what is reported.
 */
export function fullDiskBehind(error: unknown, folders: string[]): DiskFull | undefined {
  if (error instanceof DiskFull) return error;
  if (error instanceof InputError || error instanceof BudgetExhausted) return undefined;
  const now = fullAmong(folders, error);
  if (now) return now;
  const { code = "", path } = (error ?? {}) as NodeJS.ErrnoException;
  if (!CODES.has(code) && !QUOTED.test(messageOf(error))) return undefined;
  if (path) return diskFull(dirname(path), error);
  return code === "SQLITE_FULL"
    ? diskFull(folders[0] ?? "the store", error)
    : new DiskFull(`A disk is full (${messageOf(error).replace(/\.$/, "")}). Free some space and try again.`, {
        cause: error,
      });
}
