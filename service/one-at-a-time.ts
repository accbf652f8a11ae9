import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "../adapters/file-lock.ts";
import type { Project } from "../adapters/project.ts";
import { ConflictError } from "../core/errors.ts";
import { lockFile } from "./turn.ts";

const PATIENCE_MS = 10 * 60_000;

/** Runs `work` when no other `command` is running on this copy of the project. */
export async function oneAtATime<T>(project: Project, command: string, work: () => Promise<T>): Promise<T> {
  // SQLite's own waiting would block this process, which may be the one that holds the lock.
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25 + 50 * Math.random())) {
    const lock = tryLock(lockFile(project, command));
    if (lock) return work().finally(() => lock.release());
  }
  throw new ConflictError(
    `Another \`ratchet ${command}\` has been running in ${project.dir} for 10 minutes. Let it end, or stop it, then try again.`,
  );
}
