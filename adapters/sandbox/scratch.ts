import { mkdirSync, mkdtempSync, readdirSync, readlinkSync, realpathSync, writeFileSync } from "node:fs";
import { lstat, readdir, rm, rmdir, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf, RatchetError } from "../../core/errors.ts";
import type { Tree } from "../../core/tree.ts";
import { execute } from "../programs/execute.ts";

// A folder's name says who owns it. A pid means something only in its namespace, and containers may share /tmp.
const PREFIX = `ratchet-scratch-${pidNamespace()}-`;

/** A call through the thread pool costs more than a small file does, so this many files are written in this thread. */
const AT_A_STRETCH = 16;

export function pidNamespace(): string {
  try {
    return readlinkSync("/proc/self/ns/pid").replace(/\D/g, "");
  } catch {
    return "0";
  }
}

/** Lends a private, writable copy of the tree. */
export function withScratch<T>(tree: Tree, use: (dir: string) => Promise<T>): Promise<T> {
  return withEmptyScratch(async (scratch) => {
    // One level down, so that the private parent still guards it whatever the user does to its mode.
    const dir = join(scratch, "harness");
    await writeTree(tree, dir);
    return use(dir);
  });
}

export async function withEmptyScratch<T>(use: (scratch: string) => Promise<T>): Promise<T> {
  const scratch = await makeScratch();
  try {
    return await use(scratch);
  } finally {
    await removeScratch(scratch);
  }
}

export async function makeScratch(): Promise<string> {
  try {
    return mkdtempSync(join(realpathSync.native(tmpdir()), `${PREFIX}${process.pid}-`));
  } catch (error) {
    throw new RatchetError(
      `Cannot make a scratch folder in ${tmpdir()} (${messageOf(error)}). Set TMPDIR to a writable folder with free space.`,
    );
  }
}

export function checkPath(path: string): void {
  if (path.split("/").some((part) => part === "" || part === "." || part === "..")) {
    throw new RatchetError(`The harness path ${JSON.stringify(path)} is not a plain relative path. Rename the file.`);
  }
}

export async function writeTree(tree: Tree, dir: string): Promise<void> {
  mkdirSync(dir);
  const made = new Set([dir]);
  let written = 0;
  for (const [path, { content, executable }] of tree) {
    if (++written % AT_A_STRETCH === 0) await nextTurn();
    checkPath(path);
    const file = join(dir, path);
    if (!made.has(dirname(file))) mkdirSync(dirname(file), { recursive: true });
    made.add(dirname(file));
    writeFileSync(file, content, { mode: executable ? 0o755 : 0o644 });
  }
}

/** It follows no link, and takes a third of the calls of Node's own `rm`. Freeing blocks may wait for the disk. */
async function emptyFolder(folder: string): Promise<void> {
  const removals = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? emptyFolder(path).then(() => rmdir(path)) : unlink(path);
  });
  for (const removal of await Promise.allSettled(removals)) if (removal.status === "rejected") throw removal.reason;
}

/** Lends empty folders in `parent`, a private one, and keeps them: removing a folder can cost as much as a sandbox. */
export function scratchesIn(parent: string): typeof withEmptyScratch {
  const free: string[] = [];
  return async (use) => {
    const scratch = free.pop() ?? mkdtempSync(join(parent, "run-"));
    try {
      return await use(scratch);
    } finally {
      await emptyFolder(scratch).then(
        () => free.push(scratch),
        () => removeScratch(scratch),
      );
    }
  };
}

/** Never fails: what a harness left behind must not cost its result, and a later sweep tries again. */
export async function removeScratch(scratch: string): Promise<void> {
  try {
    await rm(scratch, { recursive: true, force: true });
  } catch {
    // Read-only folders, or paths too long for Node. Neither tool follows the links that it meets.
    await execute("/bin/sh", ["-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', scratch]).catch(() => {});
  }
}

/** Removes the scratch folders of processes that were killed. */
export async function sweepScratch(): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    if (!name.startsWith(PREFIX) || !isDead(Number.parseInt(name.slice(PREFIX.length), 10))) continue;
    const scratch = join(tmpdir(), name);
    const found = await lstat(scratch).catch(() => undefined);
    if (found?.isDirectory() && found.uid === process.getuid?.()) await removeScratch(scratch);
  }
}

export function isDead(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
