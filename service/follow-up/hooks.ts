import { mkdir, readdir, rm } from "node:fs/promises";
import { join, relative } from "node:path";
import { readEnv } from "../../adapters/config/env.ts";
import { outputOf, outwait, runHook } from "../../adapters/hook.ts";
import type { Project } from "../../adapters/project.ts";
import { writeTree } from "../../adapters/sandbox/scratch.ts";
import { RatchetError } from "../../core/errors.ts";
import type { Delivery, Hook } from "../../core/records.ts";
import { versionOf } from "../../core/state.ts";
import { settingsOf } from "../settings.ts";
import { deploysDir, removeOldCheckouts } from "./checkouts.ts";

/** Runs a hook on a fresh checkout of its version. Its output may hold secrets, so that stays in a file. */
export async function deployWith(project: Project, hook: Hook, { version, due }: Delivery): Promise<string> {
  const { hooks } = await settingsOf(project);
  const command = hooks?.[hook];
  if (!hooks || !command) throw new RatchetError("it is no longer in the config");
  const { store, stateDir, dir: cwd } = project;
  const root = deploysDir(stateDir);
  const dir = join(root, `${due}-${version}`);
  const done = `hooks.${hook} deployed ${version}.`;
  await mkdir(root, { recursive: true });
  for (const earlier of (await readdir(root)).map((name) => join(root, name))) {
    if ((await outwait(earlier, hooks.timeout)) && earlier === dir) return done;
  }
  await rm(dir, { recursive: true, force: true });
  await mkdir(dir);
  const checkout = join(dir, "harness");
  await writeTree(await store.blobs.getTree(versionOf(await store.ledger.state(), version).tree), checkout);

  const env = { ...readEnv(cwd), RATCHET_HOOK: hook, RATCHET_VERSION: version, RATCHET_HARNESS_DIR: checkout };
  const problem = await runHook({ command, cwd, env, timeoutMs: hooks.timeout, dir });
  await removeOldCheckouts(root);
  if (problem) throw new RatchetError(`${problem}; its output is in ${relative(cwd, outputOf(dir))}`);
  return done;
}
