import { statSync } from "node:fs";
import type { Placed } from "./supplies.ts";

/** One step in building a sandbox's files, by bubblewrap's name for it. */
export interface Mount {
  kind: "ro-bind" | "bind" | "dev-bind" | "symlink" | "tmpfs" | "dir";
  source?: string;
  at: string;
}

export const readOnly = (entries: Placed[]) => entries.map((entry): Mount => ({ ...entry, kind: "ro-bind" }));

export const optionsOf = (mounts: Mount[], root = ""): string[] =>
  mounts.flatMap(({ kind, source, at }) => [`--${kind}`, ...(source === undefined ? [] : [source]), root + at]);

/** Changes with the mounts, and when a folder that one of them shows is removed or replaced. */
export function identityOf(mounts: Mount[]): string {
  return mounts.map(({ kind, source = "", at }) => [at, source, kind === "ro-bind" && inodeOf(source)]).join("\0");
}

function inodeOf(path: string): string {
  try {
    const { dev, ino } = statSync(path);
    return `${dev}:${ino}`;
  } catch {
    return "";
  }
}
