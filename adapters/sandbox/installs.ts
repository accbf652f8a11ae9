import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { liesIn } from "../folder/names.ts";
import { isExecutable } from "../programs/on-path.ts";

const INTERPRETERS = ["python3", "python", "node", "bun", "deno", "ruby", "perl", "php", "java"];
/** Package managers that are installed on their own, away from any interpreter. */
const TOOLS = ["uv", "uvx", "poetry", "pipenv", "pdm", "pnpm", "yarn"];

/** What an interpreter needs of its prefix. The rest may hold credentials (`.condarc`, `etc/npmrc`) or other work. */
const PREFIX_PARTS = ["bin", "lib", "lib64", "libexec", "include", "share", "ssl", "conf", "pyvenv.cfg"];

/** The files and folders that make the interpreters in one PATH entry work. None when it holds no interpreter. */
export function installsIn(entry: string): string[] {
  const root = dirname(entry);
  if (basename(entry) === "shims") {
    // Other version managers' shims read the home folder, and cannot work without it.
    return existsSync(join(root, "libexec/pyenv")) && !isShared(root) ? [root] : [];
  }
  const interpreters = INTERPRETERS.map((name) => join(entry, name)).filter(isExecutable);
  return interpreters.flatMap((file) => [...linkChain(file), ...baseOfVenv(root)]).flatMap(partsOf);
}

/** The package managers in one PATH entry, and the venvs that pipx keeps them in. */
export function toolsIn(entry: string): string[] {
  const tools = TOOLS.map((name) => join(entry, name)).filter(isExecutable);
  return tools.flatMap((tool) => [...linkChain(tool), ...installsIn(dirname(realpathSync(tool)))]);
}

/** A program with what it needs: the `node_modules` or the venv that it was installed into. */
export function installOf(program: string): string[] {
  const real = realpathSync(program);
  const modules = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
  return [...linkChain(program), ...(modules ? [modules] : installsIn(dirname(real)))];
}

function partsOf(executable: string): string[] {
  const prefix = dirname(dirname(executable));
  if (basename(dirname(executable)) !== "bin") return [executable];
  if (!isShared(prefix)) return PREFIX_PARTS.map((part) => join(prefix, part)).filter((part) => existsSync(part));
  const lib = join(prefix, "lib");
  const libraries = existsSync(lib) ? readdirSync(lib).map((name) => join(lib, name)) : [];
  const isStandardLibrary = (path: string) => /^libpython/.test(basename(path)) || existsSync(join(path, "os.py"));
  return [executable, ...libraries.filter(isStandardLibrary)];
}

/** A prefix that holds a person's own files beside whatever was installed there. */
function isShared(prefix: string): boolean {
  const isHome = (path: string) => liesIn(homedir(), path) || path === "/root" || dirname(path) === "/home";
  return [prefix, realpathSync(prefix)].some((path) => isHome(path) || basename(path) === ".local");
}

/** A venv's Python is a link to a link to the real one, and each step has to be there. */
function linkChain(file: string): string[] {
  if (!lstatSync(file).isSymbolicLink()) return [file];
  return [file, ...linkChain(resolve(realpathSync(dirname(file)), readlinkSync(file)))];
}

/** A venv made with `--copies` has no link to the install whose standard library it uses. */
function baseOfVenv(prefix: string): string[] {
  const config = join(prefix, "pyvenv.cfg");
  const home = existsSync(config) && /^home\s*=\s*(\/.*?)\s*$/m.exec(readFileSync(config, "utf8"))?.[1];
  return home && isExecutable(join(home, "python3")) ? linkChain(join(home, "python3")) : [];
}
