import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { compareText } from "../../../core/hash.ts";
import { liesIn } from "../../folder/names.ts";
import { isExecutable, pathEntries } from "../../programs/on-path.ts";
import { layout } from "../layout.ts";
import type { SandboxOptions } from "../sandbox.ts";
import { NO_SUPPLIES, type Placed, type Supplies } from "../supplies.ts";

/** The dependencies that the user has installed in and above the harness folder. */
export interface Borrowed {
  harnessDir: string;
  /** The outermost folder that was searched: the repository's root, when there is one. */
  top: string;
  venvs: Placed[];
  /** The venv that `python` means. */
  active?: Placed;
  /** Nearest first. One with no `at` is only reached through the others. */
  modules: { source: string; at?: string }[];
}

export const namesIn = (folder: string) => {
  try {
    return readdirSync(folder).sort(compareText);
  } catch {
    return [];
  }
};
const isVenv = (folder: string) => existsSync(join(folder, "pyvenv.cfg")) && isExecutable(join(folder, "bin/python"));
/** What lies above the harness is shown at the root, where these names are taken. */
const TAKEN = /^(usr|s?bin|lib\d*|opt|nix|etc|proc|dev|tmp|home|harness|deps)$/;

export function findBorrowed(
  { harnessDir: given, secret = [], hidden }: Pick<SandboxOptions, "harnessDir" | "secret" | "hidden">,
  tree: ReadonlyMap<string, unknown> = new Map(),
): Borrowed | undefined {
  if (!given || !existsSync(given)) return undefined;
  const harnessDir = realpathSync(given);
  const folders = upwardsFrom(harnessDir);
  const realOnes = (paths: string[]) => paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const isSafe = (source: string) => !realOnes(secret).some((path) => liesIn(path, source));
  const placeOf = (path: string) =>
    liesIn(path, harnessDir) ? join(layout.tree, relative(harnessDir, path)) : `/${basename(path)}`;

  const activated = pathEntries().map(dirname).find(isVenv);
  const usual = (name: string) => [".venv", "venv"].filter((each) => each === name).length;
  const nearby = folders.flatMap((folder) =>
    namesIn(folder)
      // Further up, a venv with another name is as likely to be another program's.
      .filter((name) => folder === harnessDir || usual(name) || name === "env")
      .sort((a, b) => usual(b) - usual(a))
      .map((name) => join(folder, name)),
  );
  const isOwn = activated && realOnes(hidden).some((folder) => liesIn(realpathSync(activated), folder));
  const venvs = [...(isOwn ? [realpathSync(activated)] : []), ...nearby]
    .filter(isVenv)
    .map((path) => ({ source: realpathSync(path), at: TAKEN.test(placeOf(path).slice(1)) ? "/venv" : placeOf(path) }))
    .filter(({ source, at }, index, all) => isSafe(source) && all.findIndex((other) => other.at === at) === index);
  const active = activated ? venvs.find(({ source }) => source === realpathSync(activated)) : venvs[0];

  const nested = [...tree.keys()].filter((path) => path.endsWith("/package.json") && !path.includes("node_modules/"));
  const installs = [...nested.map((path) => join(harnessDir, dirname(path))), ...folders]
    .map((folder) => join(folder, "node_modules"))
    .filter((path) => namesIn(path).length > 0 && isSafe(realpathSync(path)));
  const modules: Borrowed["modules"] = installs.map((source) => ({ source, at: placeOf(source) }));
  // Only one folder lies above the harness in a sandbox. The outermost install, which is the hoisted one, goes there.
  for (const each of modules.filter(({ source }) => !liesIn(source, harnessDir)).slice(0, -1)) {
    const own = `${layout.tree}/node_modules`;
    each.at = modules.some(({ at }) => at === own) ? undefined : own;
  }
  if (venvs.length + modules.length === 0) return undefined;
  return { harnessDir, top: folders.at(-1) ?? harnessDir, venvs, active, modules };
}

function upwardsFrom(folder: string): string[] {
  const parent = dirname(folder);
  const isLast = existsSync(join(folder, ".git")) || ["/", homedir(), realpathSync(tmpdir())].includes(parent);
  return isLast ? [folder] : [folder, ...upwardsFrom(parent)];
}

export const sitePackagesOf = (venv: string) =>
  namesIn(join(venv, "lib"))
    .map((name) => join(venv, "lib", name, "site-packages"))
    .filter((path) => existsSync(path));

/** The files by which an editable install points at its source. */
export const pointersIn = (site: string) =>
  namesIn(site)
    .filter((name) => /\.(pth|egg-link)$|^__editable__.*\.py$/.test(name))
    .map((name) => join(site, name));

/** Changes when a package is installed or removed, so that stored results are not taken for the new environment's. */
export function fingerprintOf({ venvs, modules }: Borrowed): unknown {
  const records = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];
  const visible = (folder: string) => namesIn(folder).filter((name) => !/^(\.|__pycache__)/.test(name));
  const read = (file: string) =>
    statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "utf8") : "";
  return [
    venvs.map(({ source, at }) => [at, sitePackagesOf(source).map(visible)]),
    modules.map(({ source }) => [visible(source), records.map((name) => read(join(source, name)))]),
  ];
}

export function binsOf({ active, modules }: Borrowed): string[] {
  const onPath = modules.filter(({ at }) => at === `${layout.tree}/node_modules` || at === "/node_modules");
  return [...(active ? [`${active.at}/bin`] : []), ...onPath.map(({ at }) => `${at}/.bin`)];
}

/** For a sandbox that hides nothing: links to the folders themselves. */
export function linkedSupplies(borrowed: Borrowed | undefined): Supplies {
  if (!borrowed) return NO_SUPPLIES;
  const { venvs, modules, active, harnessDir } = borrowed;
  // An editable install of the harness leads to the user's folder, and the run's own copy has to come first.
  const pythonPath = (active ? sitePackagesOf(active.source) : []).flatMap(pointersIn).flatMap((file) => {
    const paths = readFileSync(file, "utf8").match(/(?<=^|['"])\/[^'"\n]*/gm) ?? [];
    const roots = paths.map((path) => (file.endsWith(".py") ? dirname(path) : path));
    return roots
      .filter((path) => liesIn(path, harnessDir))
      .map((path) => join(layout.tree, relative(harnessDir, path)));
  });
  const links = [...venvs, ...modules].filter((each): each is Placed => each.at !== undefined);
  return { ...NO_SUPPLIES, links, bins: binsOf(borrowed), venv: active?.at, pythonPath: [...new Set(pythonPath)] };
}
