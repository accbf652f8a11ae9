import type { BigIntStats } from "node:fs";
import { readdir, readlink, realpath, stat } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { leftOut, liesIn } from "./names.ts";

const identityOf = (stats: BigIntStats) => `${stats.dev}:${stats.ino}`;
const statOf = (path: string) => stat(path, { bigint: true }).catch(() => undefined);

/** Recognizes the given files, and the content of the given folders, under any other name. */
export async function forbiddenFiles(never: string[]): Promise<(real: string, stats: BigIntStats) => Promise<boolean>> {
  const identities = new Set<string>();
  const folders: string[] = [];
  for (const path of never) {
    const stats = await statOf(path);
    if (stats) identities.add(identityOf(stats));
    if (stats?.isDirectory()) folders.push(await realpath(path));
  }

  let contents: Promise<Set<string>> | undefined;
  return async (real, stats) => {
    if (identities.has(identityOf(stats)) || folders.some((folder) => liesIn(real, folder))) return true;
    // Task folders can be large, so they are listed only when there is a hard link to look for.
    if (!stats.isFile() || stats.nlink < 2) return false;
    contents ??= identitiesIn(folders);
    return (await contents).has(identityOf(stats));
  };
}

async function identitiesIn(folders: string[]): Promise<Set<string>> {
  const identities = new Set<string>();
  for (const folder of folders) {
    for (const name of await readdir(folder, { recursive: true })) {
      const stats = await statOf(join(folder, name));
      if (stats) identities.add(identityOf(stats));
    }
  }
  return identities;
}

/** Whether a link that resolves leads to a private name. Every hop counts, because `.env` may be a link itself. */
export async function leadsToPrivate(root: string, link: string): Promise<boolean> {
  // The root may lie in `.ratchet` itself, as a scratch copy does.
  const isPrivate = (path: string) => leftOut(liesIn(path, root) ? relative(root, path) : path);
  const seen = new Set<string>();
  for (let path = link; !seen.has(path); ) {
    seen.add(path);
    const target = await readlink(path).catch(() => undefined);
    if (target === undefined) break;
    path = resolve(await realpath(dirname(path)), target);
    if (isPrivate(path)) return true;
  }
  return isPrivate(await realpath(link));
}
