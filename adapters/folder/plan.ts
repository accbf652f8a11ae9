import { lstat, readdir, readFile, realpath } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { RatchetError } from "../../core/errors.ts";
import { changedPaths, sameFile, type Tree, type TreeFile } from "../../core/tree.ts";
import { leftOut, liesIn } from "./names.ts";

export interface Plan {
  written: string[];
  removed: string[];
  /** The same changes by real path, where two names for one file are one change. */
  writes: Map<string, TreeFile>;
  removals: Set<string>;
}

export async function entryAt(path: string) {
  return lstat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
    throw error;
  });
}

/** Works out how to take the real folder `root` from one tree to another, or refuses. Changes nothing. */
export async function planUpdate(root: string, from: Tree, to: Tree): Promise<Plan> {
  const plan: Plan = { written: [], removed: [], writes: new Map(), removals: new Set() };
  const refusal = (path: string, problem: string, fix: string) =>
    new RatchetError(`Cannot change ${JSON.stringify(path)} in ${root}: ${problem}. Nothing was written. ${fix}`);
  const moveAway = "Move it away, then try again.";

  /** Where `folder`, which is `path` or a parent of it, will really lie once the removals are done. */
  async function locate(path: string, folder: string): Promise<string> {
    if (folder === ".") return root;
    const parent = await locate(path, dirname(folder));
    const place = join(parent, basename(folder));
    if (ancestorsOf(root, place).some((each) => plan.removals.has(each))) return place;
    if (!(await entryAt(place))?.isSymbolicLink()) return place;
    const real = await realpath(place).catch(() => undefined);
    if (real && liesIn(real, root) && !leftOut(relative(root, real))) return real;
    const problem = `${folder} is a symlink to ${real ? `${real}, which is outside the harness` : "nothing"}`;
    throw refusal(path, problem, "Replace the link with a copy, or make this change by hand.");
  }

  async function checkRoom(path: string, place: string, file: TreeFile): Promise<void> {
    for (const parent of ancestorsOf(root, dirname(place))) {
      if (plan.removals.has(parent)) return;
      if ((await entryAt(parent))?.isDirectory() === false) {
        throw refusal(path, `the file ${relative(root, parent)} is where a folder must go`, moveAway);
      }
    }
    const entry = plan.removals.has(place) ? undefined : await entryAt(place);
    if (!entry) return;
    const free = entry.isDirectory()
      ? await holdsOnly(place, plan.removals)
      : entry.isFile() && (from.has(path) || file.content.equals(await readFile(place)));
    if (!free) throw refusal(path, "it already exists with other content, which is no part of the harness", moveAway);
  }

  const paths = changedPaths(from, to);
  for (const path of paths) {
    if (path.includes("\0") || path.split("/").some((name) => ["", ".", ".."].includes(name)) || leftOut(path)) {
      throw refusal(path, "a harness may not hold such a path", "Use a version without it.");
    }
  }
  for (const path of paths.filter((each) => !to.has(each))) {
    // Only the parent is resolved: removing a link must leave its target.
    const place = join(await locate(path, dirname(path)), basename(path));
    if ((await entryAt(place))?.isDirectory() === false) plan.removals.add(place);
    plan.removed.push(path);
  }
  for (const path of paths) {
    const file = to.get(path);
    if (!file) continue;
    const place = await locate(path, path);
    if (!sameFile(plan.writes.get(place) ?? file, file)) {
      const problem = "a symlink makes it the same file as another, and the two would get different content";
      throw refusal(path, problem, "Replace the link with a copy, then try again.");
    }
    await checkRoom(path, place, file);
    plan.writes.set(place, file);
    plan.written.push(path);
  }
  return plan;
}

/** `path` and its parents below `root`, outermost first. */
export function ancestorsOf(root: string, path: string): string[] {
  return path === root ? [] : [...ancestorsOf(root, dirname(path)), path];
}

async function holdsOnly(folder: string, files: Set<string>): Promise<boolean> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (!(entry.isDirectory() ? await holdsOnly(path, files) : files.has(path))) return false;
  }
  return true;
}
