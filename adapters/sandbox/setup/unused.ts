import { readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { cacheFolder } from "../../programs/cache.ts";
import { removeScratch } from "../scratch.ts";
import { lockOf } from "./once.ts";

const UNUSED_MS = 30 * 86_400_000;
export const READY = "ready.json";

/** The folders of the cached setups that no project has used for a month. */
export async function unusedSetups(): Promise<string[]> {
  const setups = join(cacheFolder(), "setups");
  const unused: string[] = [];
  for (const key of await readdir(setups).catch(() => [])) {
    const used = (await stat(join(setups, key)).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - used > UNUSED_MS) unused.push(join(setups, key));
  }
  return unused;
}

export async function removeUnused(): Promise<void> {
  for (const entry of await unusedSetups()) {
    const lock = await lockOf(basename(entry));
    if (!lock) continue;
    try {
      await removeScratch(join(entry, READY));
      await removeScratch(entry);
    } finally {
      lock.release();
    }
  }
}
