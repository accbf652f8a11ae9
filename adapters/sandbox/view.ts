import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { InputError } from "../../core/errors.ts";
import { liesIn } from "../folder/names.ts";
import { installOf, installsIn, toolsIn } from "./installs.ts";
import type { Mount } from "./mounts.ts";

const SYSTEM = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib32",
  "/lib64",
  "/opt",
  "/nix/store",
  "/home/linuxbrew/.linuxbrew",
];

/** What a run sees of the host. */
export interface View {
  mounts: Mount[];
  /** The entries of the host's PATH that exist inside. */
  path: string[];
  /** The entries with an interpreter that were left out because they lie in a hidden folder. */
  withheld: string[];
}

type Layer = Mount & { masks: boolean };

/** `borrowed` has the `bin` folders of venvs that are shown elsewhere, whose own Pythons have to be shown here. */
export function viewOf(
  entries: string[],
  hiddenPaths: string[],
  borrowed: string[] = [],
  programs: string[] = [],
): View {
  const hidden = realPaths(hiddenPaths);
  const named = [...hidden, ...hiddenPaths.map((path) => resolve(path))];
  const isHidden = (path: string) => named.some((folder) => liesIn(path, folder) || liesIn(real(path), folder));
  const system = SYSTEM.filter((folder) => existsSync(folder));
  if (isHidden("/bin/sh")) {
    throw new InputError(
      `The project's folder (${hiddenPaths.join(", ")}) holds the system's own programs, so a sandbox cannot hide it. ` +
        "Move the project into a folder of its own.",
    );
  }

  const present = entries.filter((entry) => existsSync(entry));
  const open = present.filter((entry) => !isHidden(entry));
  const basePythons = borrowed.flatMap((bin) => installsIn(bin).filter((path) => !liesIn(path, dirname(bin))));
  const wanted = programs.filter((path) => !isHidden(path)).flatMap(installOf);
  const installs = [...open.flatMap(installsIn), ...open.flatMap(toolsIn), ...basePythons, ...wanted]
    .flatMap((path) => [path, real(path)])
    // Links pass through /etc/alternatives, which the sandbox's own /etc has.
    .filter((path) => !liesIn(path, "/etc"));
  const shown = [...new Set([...system, ...installs])].filter((path) => !isHidden(path));
  // A home or temp folder may lie in /usr or /opt too. Some service accounts have /bin or /usr/sbin as their home.
  const personal = realPaths([homedir(), tmpdir()]).filter((path) => !realPaths(system).some((s) => liesIn(s, path)));
  const mounts = withoutRedundant(shown.flatMap((path) => mountsFor(path, [...hidden, ...personal])));

  const isVisible = (entry: string) =>
    enclosing(mounts, entry)?.masks === false || mounts.some(({ at, masks }) => !masks && dirname(at) === entry);
  return {
    mounts,
    path: open.filter(isVisible),
    withheld: present.filter(
      (entry) => isHidden(entry) && !borrowed.includes(real(entry)) && installsIn(entry).length > 0,
    ),
  };
}

/** Shows the path, and masks what is secret in it. A link stays a link: its target is shown in its own place. */
function mountsFor(at: string, secrets: string[]): Layer[] {
  if (lstatSync(at).isSymbolicLink()) {
    const target = at.lastIndexOf("/") === 0 ? readlinkSync(at) : real(at);
    return [{ at, masks: false, kind: "symlink", source: target }];
  }
  const source = real(at);
  const masks = secrets
    .filter((secret) => secret !== source && liesIn(secret, source))
    .map((secret): Layer => {
      const inside = join(at, relative(source, secret));
      return statSync(secret).isDirectory()
        ? { at: inside, masks: true, kind: "tmpfs" }
        : { at: inside, masks: true, kind: "ro-bind", source: "/dev/null" };
    });
  return [{ at, masks: false, kind: "ro-bind", source }, ...masks];
}

/** Orders them from the outside in. Each costs time, so one that changes nothing is dropped. */
function withoutRedundant(mounts: Layer[]): Layer[] {
  const kept: Layer[] = [];
  for (const mount of mounts.toSorted((a, b) => a.at.length - b.at.length)) {
    if ((enclosing(kept, mount.at)?.masks ?? true) !== mount.masks) kept.push(mount);
  }
  return kept;
}

const enclosing = (mounts: Layer[], path: string) => mounts.findLast(({ at }) => liesIn(path, at));
const real = (path: string) => realpathSync.native(path);
const realPaths = (paths: string[]) => paths.filter((path) => existsSync(path)).map(real);
