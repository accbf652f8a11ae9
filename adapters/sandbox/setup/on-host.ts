import { existsSync } from "node:fs";
import { mkdir, readFile, realpath, rename, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Tree } from "../../../core/tree.ts";
import { cacheFolder } from "../../programs/cache.ts";
import { unlessKilled } from "../disturbed.ts";
import { environmentOf, layout, makeHomeAndTmp } from "../layout.ts";
import type { SandboxOptions, SandboxResult, Setup } from "../sandbox.ts";
import { removeScratch, withEmptyScratch, writeTree } from "../scratch.ts";
import type { Placed, Supplies } from "../supplies.ts";
import { type Additions, additionsIn } from "./additions.ts";
import { checkSetup, withOneStream } from "./failure.ts";
import { indexSettings, installerEnv } from "./index-settings.ts";
import { findOrMake, keyFor } from "./once.ts";
import { DESCRIBE_INTERPRETERS, makeVenv } from "./python.ts";
import { READY, removeUnused } from "./unused.ts";

/** How a sandbox runs a command with the network, in a layout that lies under a folder of the host. */
export interface Workshop {
  kind: string;
  /** Where the command sees that folder. */
  rootInside(root: string): string;
  path: string[];
  run(
    root: string,
    run: { command: string; env: Record<string, string>; shown: Placed[]; timeoutMs: number; signal: AbortSignal },
  ): Promise<SandboxResult>;
}

export type Installed = Supplies & { root: string };

/** Runs the setup into the cache, unless it is there already. */
export async function installOnHost(
  setup: Setup,
  tree: Tree,
  workshop: Workshop,
  { notify, secret }: SandboxOptions,
  signal: AbortSignal,
): Promise<Installed> {
  const plainEnv = (root: string, bins: string[] = []) =>
    environmentOf({ env: {} }, workshop.rootInside(root), [...bins, ...workshop.path]);
  const runPlainly = (root: string, command: string) =>
    workshop
      .run(root, { command, env: plainEnv(root), shown: [], timeoutMs: setup.timeoutMs, signal })
      .then(unlessKilled);
  const interpreters = await withEmptyScratch(async (root) => {
    await lay(root, new Map([...tree].filter(([path]) => path === ".python-version")));
    return (await runPlainly(root, DESCRIBE_INTERPRETERS)).stdout;
  });
  const key = keyFor(setup.command, tree, [workshop.kind, interpreters]);
  const entry = join(cacheFolder(), "setups", key);

  async function find(): Promise<Additions | undefined> {
    const text = await readFile(join(entry, READY), "utf8").catch(() => undefined);
    await utimes(entry, new Date(), new Date()).catch(() => {});
    return text ? JSON.parse(text) : undefined;
  }

  async function install(root: string): Promise<void> {
    const inside = (at: string) => join(workshop.rootInside(root), at);
    await lay(root, tree);
    const deps = inside(layout.deps);
    // A Python that cannot make a venv matters only to a command that uses pip, which then refuses to install.
    await runPlainly(root, makeVenv(deps));
    const settings = indexSettings(setup, inside(`${layout.tmp}/settings`), secret);
    await writeTree(settings.files, join(root, layout.tmp, "settings"));
    const env = {
      ...settings.env,
      ...installerEnv(inside(layout.tmp)),
      ...plainEnv(root, [join(deps, "bin"), inside(`${layout.home}/.local/bin`)]),
      PIP_REQUIRE_VIRTUALENV: "1",
      NPM_CONFIG_PREFIX: deps,
      ...(existsSync(join(root, layout.deps, "pyvenv.cfg")) && { VIRTUAL_ENV: deps }),
      ...(/\buv\b.*--system\b/.test(setup.command) && { UV_PYTHON: join(deps, "bin/python") }),
    };
    const run = { command: withOneStream(setup.command), env, shown: settings.folders, timeoutMs: setup.timeoutMs };
    checkSetup(await workshop.run(root, { ...run, signal }), setup, settings.secrets);
    await removeScratch(join(root, layout.tmp));
  }

  // It is built where it stays, since installers write their own path into what they install.
  async function make(): Promise<Additions> {
    notify?.("Running harness.setup. It runs again only when a dependency file changes.");
    await removeScratch(entry);
    await mkdir(entry, { recursive: true, mode: 0o700 });
    await removeUnused();
    try {
      await install(await realpath(entry));
      const additions = await additionsIn(entry, tree);
      await writeFile(join(entry, "draft.json"), JSON.stringify(additions));
      await rename(join(entry, "draft.json"), join(entry, READY));
      return additions;
    } catch (error) {
      await removeScratch(entry);
      throw error;
    }
  }

  const additions = await findOrMake(key, signal, find, make);
  return suppliesOf(await realpath(entry), additions);
}

async function lay(root: string, tree: Tree): Promise<void> {
  await writeTree(tree, join(root, layout.tree));
  await makeHomeAndTmp(root);
  await mkdir(join(root, layout.deps));
}

function suppliesOf(root: string, { shared, copied, venvs }: Additions): Installed {
  const placed = (paths: string[]) => paths.map((at) => ({ source: join(root, at), at }));
  const venv = venvs.find((at) => at.startsWith(`${layout.tree}/`)) ?? venvs.find((at) => at === layout.deps);
  const bins = [`${venv ?? layout.deps}/bin`, `${layout.deps}/bin`, `${layout.home}/.local/bin`];
  bins.push(`${layout.tree}/node_modules/.bin`);
  return { root, shared: placed(shared), copied: placed(copied), links: [], bins: [...new Set(bins)], venv };
}
