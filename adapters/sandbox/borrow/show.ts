import { existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { cp, mkdtemp } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { leftOut, liesIn } from "../../folder/names.ts";
import { layout } from "../layout.ts";
import { relocate } from "../setup/copies.ts";
import { NO_SUPPLIES, type Placed, type Supplies } from "../supplies.ts";
import { type Borrowed, binsOf, namesIn, pointersIn, sitePackagesOf } from "./find.ts";

/**
 * For a sandbox that hides the project: the borrowed folders under paths that say nothing of it. What lies outside
 * the harness keeps its place below `layout.deps`, so that the relative links of a workspace still meet.
 */
export async function shownSupplies(borrowed: Borrowed, secret: string[], staging: string): Promise<Supplies> {
  const { harnessDir, top, venvs, modules, active } = borrowed;
  const mirrored = (path: string) => join(layout.deps, relative(top, path));
  const secrets = secret.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const shared: Placed[] = [];
  const links: Placed[] = [];

  async function stage(source: string, at: string, filter?: (path: string) => boolean): Promise<string> {
    const copy = join(await mkdtemp(join(staging, "borrowed-")), "copy");
    await cp(source, copy, { recursive: true, verbatimSymlinks: true, filter });
    shared.push({ source: copy, at });
    return copy;
  }

  /** Another package of the repository, unless it is where the evals live. It is copied to leave its secrets out. */
  async function showPackage(folder: string): Promise<boolean> {
    const isSibling = liesIn(folder, top) && !liesIn(folder, harnessDir) && !liesIn(harnessDir, folder);
    if (!isSibling || folder.includes("/node_modules/") || !existsSync(folder)) return false;
    if (secrets.some((path) => liesIn(path, folder) || liesIn(folder, path))) return false;
    if (shared.some(({ at }) => liesIn(mirrored(folder), at))) return false;
    const isWanted = (path: string) => !leftOut(basename(path)) && !existsSync(join(path, "pyvenv.cfg"));
    await stage(folder, mirrored(folder), (path) => isWanted(path) && !lstatSync(path).isSocket());
    return true;
  }

  for (const { source, at } of venvs) {
    shared.push({ source, at });
    const sites = sitePackagesOf(source);
    const pointers = sites.flatMap(pointersIn);
    const origins = sites.flatMap((site) => namesIn(site).map((name) => join(site, name, "direct_url.json")));
    const naming = [...pointers, ...origins].filter((file) => existsSync(file) && read(file).includes(top));
    const copies: string[] = [];
    for (const path of [join(source, "bin"), join(source, "pyvenv.cfg"), ...naming]) {
      copies.push(await stage(path, join(at, relative(source, path))));
    }
    await relocate(copies, source, at);
    await relocate(copies, harnessDir, layout.tree);
    await relocate(copies, top, layout.deps);
    for (const path of pointers.flatMap((file) => read(file).match(/(?<=^|['"])\/[^'"\n]*/gm) ?? [])) {
      if (!liesIn(path, source)) await showPackage(path);
    }
  }

  const leadsOut = (folder: string) => packagesIn(folder).some((path) => !liesIn(realOf(path), harnessDir));
  for (const { source, at } of modules) {
    const real = realpathSync(source);
    if (at && liesIn(source, harnessDir) && (real !== source || !leadsOut(source))) shared.push({ source: real, at });
    else {
      shared.push({ source: real, at: mirrored(source) });
      if (at) links.push({ source: mirrored(source), at });
    }
  }
  if (top !== harnessDir && !shared.some(({ at }) => liesIn(at, mirrored(harnessDir)))) {
    links.push({ source: layout.tree, at: mirrored(harnessDir) });
  }

  // A workspace links every package, and only those that the harness depends on are shown.
  const packages = [harnessDir];
  for (const folder of packages) {
    for (const name of dependenciesOf(folder)) {
      const places = [join(folder, "node_modules"), ...modules.map(({ source }) => source)];
      const link = places.map((place) => join(place, name)).find((path) => existsSync(path));
      if (link && (await showPackage(realOf(link)))) packages.push(realOf(link));
    }
  }
  return { ...NO_SUPPLIES, shared, links, bins: binsOf(borrowed), venv: active?.at };
}

const read = (file: string) => readFileSync(file, "utf8");
const realOf = (path: string) => (existsSync(path) ? realpathSync(path) : path);

const packagesIn = (modules: string): string[] =>
  namesIn(modules).flatMap((name) => (name.startsWith("@") ? packagesIn(join(modules, name)) : [join(modules, name)]));

function dependenciesOf(folder: string): string[] {
  try {
    const { dependencies, devDependencies, optionalDependencies } = JSON.parse(read(join(folder, "package.json")));
    const names = Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies });
    return names.filter((name) => /^(@[\w.-]+\/)?\w[\w.-]*$/.test(name));
  } catch {
    return [];
  }
}
