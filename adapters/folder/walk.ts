import { existsSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { compareText } from "../../core/hash.ts";
import { forbiddenFiles, leadsToPrivate } from "./forbidden.ts";
import { type IgnoreRules, isIgnored, rulesAt, rulesInside, trackedDespiteRules } from "./gitignore.ts";
import { isClutter, leftOut, liesIn } from "./names.ts";
import type { Selection } from "./selection.ts";

export type FoundFile = { path: string; real: string; size: number; executable: boolean };
export type Skipped = { path: string; why: string };

const isVirtualenv = (folder: string) => ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(folder, name)));

/** Lists the harness's files under the real path `root` without opening them, and what a person might miss. */
export async function* walk(root: string, selection: Selection, never: string[]): AsyncGenerator<FoundFile | Skipped> {
  const isForbidden = await forbiddenFiles(never);
  const rootRules = await rulesAt(root);
  // Starting git is slow, so it is asked only once a rule has matched.
  let tracked: Set<string> | undefined;
  /** Ignored folders that are entered for their tracked files alone. */
  const onlyTracked = new Set<string>();

  async function isUnwanted(path: string, isFolder: boolean, rules: IgnoreRules): Promise<boolean> {
    if (leftOut(path) || selection.excludes(path)) return true;
    if (selection.names(path)) return false;
    const full = join(root, path);
    if (isClutter(basename(path)) || (isFolder && isVirtualenv(full))) return true;
    if (!onlyTracked.has(dirname(path)) && !isIgnored(rules, full, isFolder)) return false;
    tracked ??= await trackedDespiteRules(root);
    if (tracked.has(path)) onlyTracked.add(path);
    return !tracked.has(path);
  }

  async function isUnwantedTarget(target: string, isFolder: boolean): Promise<boolean> {
    const names = relative(root, target).split("/");
    let rules = rootRules;
    for (let depth = 1; depth < names.length; depth++) {
      const folder = names.slice(0, depth).join("/");
      if (await isUnwanted(folder, true, rules)) return true;
      rules = await rulesInside(rules, join(root, folder));
    }
    return isUnwanted(names.join("/"), isFolder, rules);
  }

  async function linkObjection(path: string, target: string, isFolder: boolean, entered: string[]) {
    if (await leadsToPrivate(root, join(root, path))) return "it links to .env*, .git, .ratchet or a config";
    if (entered.some((folder) => liesIn(folder, target))) return "it links to a folder that contains it";
    if (liesIn(target, root) && !selection.names(path) && (await isUnwantedTarget(target, isFolder))) {
      return `it links to ${relative(root, target)}, which is ignored or excluded`;
    }
    return undefined;
  }

  async function* visit(
    folder: string,
    realFolder: string,
    rules: IgnoreRules,
    parents: string[],
  ): AsyncGenerator<FoundFile | Skipped> {
    const entered = [...parents, realFolder];
    const entries = await readdir(join(root, folder), { withFileTypes: true });
    for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
      const path = join(folder, entry.name);
      const full = join(root, path);
      const isLink = entry.isSymbolicLink();
      const stats = await stat(full, { bigint: true }).catch((error: NodeJS.ErrnoException) => {
        if (isLink || error.code === "ENOENT") return undefined;
        throw error;
      });
      const isFolder = stats?.isDirectory() ?? false;
      if (!(isFolder ? selection.mayIncludeBelow(path) : selection.includes(path))) continue;
      if (await isUnwanted(path, isFolder, rules)) continue;
      if (!stats) {
        yield { path, why: isLink ? "it is a broken or circular link" : "it vanished, or its name is not UTF-8" };
        continue;
      }

      const real = isLink ? await realpath(full) : join(realFolder, entry.name);
      if (await isForbidden(real, stats)) {
        const isOwnName = never.includes(full) || (!isLink && (isFolder || stats.nlink < 2));
        if (!isOwnName) yield { path, why: "it links to a file that the harness must not see, such as the cases" };
        continue;
      }
      const why = isLink ? await linkObjection(path, real, isFolder, entered) : undefined;
      if (why) yield { path, why };
      else if (isFolder) yield* visit(path, real, await rulesInside(rules, full), entered);
      else if (stats.isFile()) yield { path, real, size: Number(stats.size), executable: (stats.mode & 0o100n) > 0 };
      else yield { path, why: "it is a socket, a FIFO or a device" };
    }
  }

  yield* visit("", root, rootRules, []);
}
