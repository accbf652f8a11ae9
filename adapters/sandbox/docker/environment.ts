import { readdir, readFile, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { RatchetError } from "../../../core/errors.ts";
import type { Tree } from "../../../core/tree.ts";
import { unlessKilled } from "../disturbed.ts";
import { notStarted } from "../launch.ts";
import { layout } from "../layout.ts";
import { routesFor } from "../routes.ts";
import type { SandboxOptions, Setup } from "../sandbox.ts";
import { checkSetup, withOneStream } from "../setup/failure.ts";
import { indexSettings, installerEnv } from "../setup/index-settings.ts";
import { findOrMake, keyFor } from "../setup/once.ts";
import { singleQuoted } from "../shell.ts";
import type { Placed } from "../supplies.ts";
import { type Entry, entriesOf, type Owner } from "./archive.ts";
import { withBox } from "./box.ts";
import type { Engine } from "./engine.ts";
import { idOf } from "./images.ts";
import { openNetwork } from "./network.ts";

const SETTINGS = "/tmp/ratchet-setup";
const CHORE_MS = 10 * 60_000;

/** An image that is ready for trials, and what a run has to know of it. */
export interface Environment {
  image: string;
  /** The image's user. */
  owner: Owner;
  path: string[];
  venv?: string;
  /** What is in the harness's folder before the harness is. */
  installed: string[];
}

/** An id never names another image. */
const examined = new Map<string, Environment>();

/** Looks inside the image with this id, with nothing but its shell. `at` is where the harness will lie. */
export async function examine(engine: Engine, image: string, at: string, signal: AbortSignal): Promise<Environment> {
  const known = examined.get(image + at);
  if (known) return known;
  const command = `while read -r key id rest; do case $key in [UG]id:) echo "$id" ;; esac; done </proc/self/status; echo "$PATH"
    cd ${singleQuoted(at)} 2>/dev/null && for path in .*/pyvenv.cfg */pyvenv.cfg node_modules; do [ -e "$path" ] && echo "$path"; done; :`;
  const { stdout, stderr, exitCode } = await withBox(engine, { image, network: "none" }, (box) =>
    box.exec({ command, cwd: "/", timeoutMs: CHORE_MS, signal }),
  );
  if (exitCode !== 0) throw notStarted(stderr || `the image's shell ended with ${exitCode}`);
  const [uid, gid, path = "", ...found] = stdout.trimEnd().split("\n");
  const installed = found.map((each) => each.replace(/\/pyvenv\.cfg$/, "")).filter((name) => !/^\.\.?$/.test(name));
  const venvName = installed.find((name) => name !== "node_modules");
  const venv = venvName && posix.join(at, venvName);
  const bins = [...(venv ? [`${venv}/bin`] : []), `${layout.home}/.local/bin`, `${at}/node_modules/.bin`];
  const owner = { uid: Number(uid), gid: Number(gid) };
  const environment = { image, owner, path: [...bins, ...path.split(":")], venv, installed };
  examined.set(image + at, environment);
  return environment;
}

export const homeAndTmp: Entry[] = [{ path: layout.home }, { path: layout.tmp, mode: 0o1777 }];

/** The image with the setup run on top of it. The harness lies at `at` meanwhile, and is taken out again. */
export function installedOn(
  { engine, relay, base, at, user }: { engine: Engine; relay: string; base: Environment; at: string; user?: string },
  setup: Setup,
  tree: Tree,
  { notify, secret, allowHosts = [] }: SandboxOptions,
  signal: AbortSignal,
): Promise<string> {
  const key = keyFor(setup.command, tree, [base.image, at, ...(user ? [user] : [])]);
  const name = `ratchet-setup:${key}`;

  async function make(): Promise<string> {
    notify?.("Running harness.setup. It runs again only when a dependency file changes.");
    const settings = indexSettings(setup, SETTINGS, secret);
    const env = { ...settings.env, ...installerEnv(SETTINGS), HOME: layout.home, PATH: base.path.join(":") };
    const network = await openNetwork(engine, relay, routesFor([...settings.local, ...allowHosts]), true);
    await withBox(engine, { image: base.image, network: network.mode, rights: "setup" }, async (box) => {
      const folders = (await Promise.all(settings.folders.map((each) => packagesIn(each, 2)))).flat();
      await box.put(
        [...homeAndTmp, ...entriesOf(tree, at), ...entriesOf(settings.files, SETTINGS), ...folders],
        user ? undefined : base.owner,
      );
      const run = {
        command: withOneStream(setup.command),
        cwd: at,
        user,
        timeoutMs: setup.timeoutMs,
        alone: true,
        signal,
      };
      // The image is the container's own, so what guards a system's Python has nothing to guard here.
      const result = await box.exec({ ...run, env: { ...env, PIP_BREAK_SYSTEM_PACKAGES: "1" } });
      checkSetup(result, setup, settings.secrets);

      const paths = [...tree.keys()];
      const removals = [`rm -rf ${SETTINGS} || exit`];
      while (paths.length > 0) removals.push(`rm -f -- ${paths.splice(0, 200).map(singleQuoted).join(" ")} || exit`);
      const tidied = await box.exec({
        command: "sh",
        stdin: removals.join("\n"),
        cwd: at,
        user,
        timeoutMs: CHORE_MS,
        signal,
      });
      if (unlessKilled(tidied).exitCode !== 0) {
        throw new RatchetError(
          `The index settings could not be taken out of the image again (${tidied.stderr.trim()}).`,
        );
      }
      await box.stop();
      await box.commit(name);
    }).finally(network.close);
    return (await engine.docker.getImage(name).inspect()).Id;
  }
  return findOrMake(key, signal, () => idOf(engine.docker, name), make);
}

/** A folder of wheels, or an index of them, which has one more level. */
async function packagesIn({ source, at }: Placed, depth: number): Promise<Entry[]> {
  const entries: Entry[] = [{ path: at }];
  for (const name of await readdir(source)) {
    const inner = { source: join(source, name), at: posix.join(at, name) };
    const stats = await stat(inner.source).catch(() => undefined);
    if (stats?.isFile()) entries.push({ path: inner.at, content: await readFile(inner.source) });
    else if (stats?.isDirectory() && depth > 0) entries.push(...(await packagesIn(inner, depth - 1)));
  }
  return entries;
}
