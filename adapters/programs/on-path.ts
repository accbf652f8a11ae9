import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Relative entries are left out: they would run whatever lies in the current folder. */
export function pathEntries(): string[] {
  const entries = (process.env.PATH ?? "/usr/local/bin:/usr/bin:/bin").split(delimiter);
  return [...new Set(entries.filter(isAbsolute).map((entry) => resolve(entry)))];
}

export function onPath(name: string): string | undefined {
  return pathEntries()
    .map((entry) => join(entry, name))
    .find(isExecutable);
}
