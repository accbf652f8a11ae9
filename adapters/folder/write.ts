import { chmod, mkdir, readdir, realpath, rename, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError, messageOf, RatchetError } from "../../core/errors.ts";
import type { Tree, TreeFile } from "../../core/tree.ts";
import { ancestorsOf, entryAt, planUpdate } from "./plan.ts";

/**
 * Changes the paths that differ between `from`, the folder as it was just read, and `to`.
 * A symlink that stays inside the folder is kept and written through, as an editor would.
 */
export async function updateFolder(
  dir: string,
  from: Tree,
  to: Tree,
): Promise<{ written: string[]; removed: string[] }> {
  try {
    const root = await realpath(dir);
    const { written, removed, writes, removals } = await planUpdate(root, from, to);
    // Removals come first, because a file may give way to a folder of the same name.
    for (const path of removals) await rm(path, { force: true });
    for (const [path, file] of writes) await replaceFile(path, file);
    for (const path of removals) {
      // rmdir refuses a folder that still holds something.
      for (const folder of ancestorsOf(root, dirname(path)).reverse()) await rmdir(folder).catch(() => {});
    }
    return { written, removed };
  } catch (error) {
    throw explained(dir, error);
  }
}

/** Writes a tree into a folder that is new or empty. */
export async function exportTree(dir: string, tree: Tree): Promise<void> {
  try {
    const existing = await stat(dir).catch(() => undefined);
    if (existing && (!existing.isDirectory() || (await readdir(dir)).length > 0)) {
      throw new InputError(`${dir} already exists and is not an empty folder. Name a new or empty one.`);
    }
    await mkdir(dir, { recursive: true });
  } catch (error) {
    throw explained(dir, error);
  }
  await updateFolder(dir, new Map(), tree);
}

async function replaceFile(path: string, file: TreeFile): Promise<void> {
  const entry = await entryAt(path);
  // The plan has made sure that no file is left in it.
  if (entry?.isDirectory()) await rm(path, { recursive: true });
  const mode = entry?.isFile() ? withExecutable(entry.mode & 0o7777, file.executable) : undefined;

  await mkdir(dirname(path), { recursive: true });
  // Named like a swap file, so that one left by a crash is never read into a tree. The next try clears it away.
  const draft = join(dirname(path), ".ratchet-draft.swp");
  try {
    await rm(draft, { force: true });
    await writeFile(draft, file.content, { flag: "wx", mode: mode ?? (file.executable ? 0o777 : 0o666) });
    // The umask may have taken bits that the old file had.
    if (mode !== undefined) await chmod(draft, mode);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

function withExecutable(mode: number, executable: boolean): number {
  if (executable === (mode & 0o100) > 0) return mode;
  return executable ? mode | 0o100 | ((mode & 0o044) >> 2) : mode & ~0o111;
}

function explained(dir: string, error: unknown): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  return new RatchetError(
    `Cannot write to ${dir} (${messageOf(error)}). Check the path, its permissions and the free space, then try again.`,
  );
}
