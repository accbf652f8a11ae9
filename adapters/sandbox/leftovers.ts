import { chmod, lstat, mkdir, readdir, readlink, realpath, rm, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { liesIn } from "../folder/names.ts";
import { layout } from "./layout.ts";
import type { SandboxResult, SandboxRun } from "./sandbox.ts";
import { removeScratch } from "./scratch.ts";

/** Calls the run's `afterwards` on the folder `dir`, which the harness knew as `inside`. Nothing may still write there. */
export async function lendLeftovers(run: SandboxRun, result: SandboxResult, dir: string, inside = layout.tree) {
  if (!run.afterwards) return;
  if (!(await lstat(dir).catch(() => undefined))?.isDirectory()) {
    await rm(dir, { force: true });
    await mkdir(dir);
  }
  const links: string[] = [];
  await makeReadable(dir, links);
  for (const link of links) {
    const target = await readlink(link);
    if (liesIn(target, inside)) await relink(link, join(dir, relative(inside, target)));
  }
  // Each is pointed straight at its end, since a path through /proc leads every reader somewhere else.
  for (const link of links) {
    const end = await realpath(link).catch(() => undefined);
    if (end && liesIn(end, dir)) await relink(link, relative(dirname(link), end) || ".");
    else await rm(link);
  }
  await run.afterwards(dir, result);
}

async function relink(link: string, target: string): Promise<void> {
  await rm(link);
  await symlink(target, link);
}

/** Collects the links, and removes what would block a reader or cannot be checked. */
async function makeReadable(folder: string, links: string[]): Promise<void> {
  await chmod(folder, 0o755);
  for (const bytes of await readdir(folder, { encoding: "buffer" })) {
    const name = bytes.toString();
    const path = join(folder, name);
    if (!Buffer.from(name).equals(bytes)) {
      await rm(Buffer.concat([Buffer.from(`${folder}/`), bytes]), { recursive: true, force: true });
      continue;
    }
    const stats = await lstat(path);
    // Below this length, every name in a folder still makes a path that the system takes.
    if (stats.isDirectory() && Buffer.byteLength(path) < 750) await makeReadable(path, links);
    else if (stats.isDirectory()) await removeScratch(path);
    else if (stats.isSymbolicLink()) links.push(path);
    else if (!stats.isFile()) await rm(path);
    else if ((stats.mode & 0o6400) !== 0o400) await chmod(path, (stats.mode & 0o777) | 0o400);
  }
}
