import { readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";

/** A script may link to its checkout, or start a server in it, so the last few stay. */
const CHECKOUTS_KEPT = 5;

export const deploysDir = (stateDir: string) => join(stateDir, "deploys");

/** However many deploys have failed since, the last that succeeded stays: it may be what is running. */
export async function removeOldCheckouts(root: string): Promise<void> {
  const runs = [];
  for (const name of await readdir(root)) {
    const dir = join(root, name);
    // By time and not by the revision in its name, which a restore sets back.
    const began = (await stat(join(dir, "pid")).catch(() => undefined))?.mtimeMs ?? 0;
    runs.push({ dir, began, ok: (await readFile(join(dir, "exit"), "utf8").catch(() => "")).trim() === "0" });
  }
  runs.sort((a, b) => b.began - a.began);
  const deployed = runs.find(({ ok }) => ok);
  for (const run of runs.slice(CHECKOUTS_KEPT))
    if (run !== deployed) await rm(run.dir, { recursive: true }).catch(() => {});
}

/** A delivery after a restore may get the name of one that the backup does not hold, and must not pass for done. */
export async function forgetDeploysAfter(stateDir: string, revision: number): Promise<void> {
  const root = deploysDir(stateDir);
  for (const name of await readdir(root).catch(() => []))
    if (Number.parseInt(name, 10) > revision) await rm(join(root, name, "exit"), { force: true });
}
