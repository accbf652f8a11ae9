import { mkdir, mkdtemp, readdir, realpath, rename, rm, stat, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import { execute } from "./execute.ts";
import { isExecutable } from "./on-path.ts";

/** Fills an empty folder, and returns the path of the executable in it. */
export type Installer = (folder: string) => Promise<string>;

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

export function cacheFolder(): string {
  const { RATCHET_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  return resolve(RATCHET_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "ratchet"));
}

const linkOf = (name: string) => join(cacheFolder(), "bin", name);

export async function cached(name: string): Promise<string | undefined> {
  return isExecutable(linkOf(name)) ? realpath(linkOf(name)) : undefined;
}

/**
 * A conda prefix may hold its own path, so an install cannot be built in one place and moved to another. Each attempt
 * keeps a folder of its own, and one atomic symlink publishes it: a killed install is never seen, and needs no lock.
 */
export async function installInCache(name: string, install: Installer): Promise<string> {
  const installs = join(cacheFolder(), "installs", name);
  await mkdir(installs, { recursive: true });
  await mkdir(join(cacheFolder(), "bin"), { recursive: true });
  await removeAbandoned(name, installs);
  const folder = await mkdtemp(installs + sep);
  let published = false;
  try {
    const executable = await install(folder);
    await execute(executable, ["--version"]);
    published = await publish(name, executable, folder);
  } finally {
    if (!published) await rm(folder, { recursive: true, force: true });
  }
  return realpath(linkOf(name));
}

/** False when another process was first. Its copy may be in use already, so it stays. */
async function publish(name: string, executable: string, folder: string): Promise<boolean> {
  const target = relative(join(cacheFolder(), "bin"), executable);
  try {
    await symlink(target, linkOf(name));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    if (await cached(name)) return false;
    // The link outlived its install.
    await symlink(target, join(folder, "link"));
    await rename(join(folder, "link"), linkOf(name));
  }
  return true;
}

/** Judged by age, because the processes that share a cache may be in other containers or on other machines. */
async function removeAbandoned(name: string, installs: string): Promise<void> {
  const live = await cached(name);
  for (const entry of await readdir(installs)) {
    try {
      const folder = await realpath(join(installs, entry));
      const old = Date.now() - (await stat(folder)).mtimeMs > ABANDONED_AFTER_MS;
      if (old && !live?.startsWith(folder + sep)) await rm(join(installs, entry), { recursive: true, force: true });
    } catch {
      // Another install is clearing it too.
    }
  }
}
