import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { isEnclosed } from "./enclosure.mjs";

/** Two small disks that only this run sees: one for the store and one for TMPDIR. Without them, `missing` says why. */
export function mountDisks(root) {
  if (!isEnclosed()) return { missing: "`unshare` is missing or refused" };
  const paths = { store: join(root, "store-disk"), tmp: join(root, "tmp-disk") };
  for (const path of Object.values(paths)) {
    mkdirSync(path, { recursive: true });
    const { status, stderr } = spawnSync("mount", ["-t", "tmpfs", "-o", "size=48m", "chaos", path]);
    if (status !== 0) return { missing: `no tmpfs can be mounted (${String(stderr).trim()})` };
  }
  return { paths, unmount: () => spawnSync("umount", ["--lazy", ...Object.values(paths)]) };
}

function fillUp(descriptor) {
  for (const size of [2 ** 20, 4096]) {
    try {
      for (const chunk = Buffer.alloc(size); ; ) writeSync(descriptor, chunk);
    } catch (error) {
      if (error.code !== "ENOSPC") throw error;
    }
  }
}

/** Fills a disk as a runaway log would: whatever others set free is taken too. */
export function createFiller(paths) {
  let fullUntil = 0;
  return {
    isFull: () => fullUntil === Number.POSITIVE_INFINITY,
    wasFullSince: (time) => fullUntil >= time,
    async during(disk, work) {
      const file = join(paths[disk], "filler");
      const descriptor = openSync(file, "a");
      fullUntil = Number.POSITIVE_INFINITY;
      fillUp(descriptor);
      const timer = setInterval(fillUp, 20, descriptor);
      try {
        return await work();
      } finally {
        clearInterval(timer);
        closeSync(descriptor);
        rmSync(file);
        fullUntil = Date.now();
      }
    },
  };
}
