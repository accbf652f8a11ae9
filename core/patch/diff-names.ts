import type { StructuredPatch } from "diff";
import { tidyPath } from "./paths.ts";

export const NO_FILE = "/dev/null";

/** The paths that a file's diff reads and writes. A created file has no `from`, a deleted one no `to`. */
export interface Names {
  from: string | undefined;
  to: string | undefined;
}

/** Works out the file meant by pairs such as `a/x b/x`, `old/x new/x` and `x.orig x`. */
export function namesOf(file: StructuredPatch, noPrefix: boolean, exists: (path: string) => boolean): Names {
  let [old, now] = [file.oldFileName ?? "", file.newFileName ?? ""];
  // With diff.mnemonicPrefix, git writes c/, i/, o/ and w/ for a/ and b/.
  const side = file.isGit ? /^[abciow]\// : /^[ab]\//;
  const sided = [old, now].every((name) => name === NO_FILE || side.test(name)) && old[0] !== now[0];
  if (sided && (!noPrefix || (old !== NO_FILE && now !== NO_FILE))) {
    [old, now] = [old.replace(side, ""), now.replace(side, "")];
  }
  [old, now] = [tidyPath(old), tidyPath(now)];
  if (file.isRename || file.isCopy) return { from: old, to: now };

  const isBackup = /(\.(orig|bak|old)|~)$/.test(old);
  const candidates = [commonTail(old, now), ...(isBackup ? [now, old] : [old, now])].filter(
    (name) => name !== "" && name !== NO_FILE,
  );
  const created = file.isCreate || old === NO_FILE || isAbsent(file, "old");
  const deleted = file.isDelete || now === NO_FILE || isAbsent(file, "new");
  const path = (created ? undefined : candidates.find(exists)) ?? candidates[0] ?? "";
  return { from: created ? undefined : path, to: deleted ? undefined : path };
}

function commonTail(a: string, b: string): string {
  if (a === NO_FILE || b === NO_FILE) return "";
  const [left, right] = [a.split("/"), b.split("/")];
  let count = 0;
  while (count < left.length && left.at(-1 - count) === right.at(-1 - count)) count++;
  return left.slice(left.length - count).join("/");
}

/** `diff -N` shows a missing file as an empty one from the start of Unix time, in the local zone. */
function isAbsent(file: StructuredPatch, side: "old" | "new"): boolean {
  const fromEpoch = /^(1970-01-01|1969-12-31)|(Jan +1 .* 1970|Dec 31 .* 1969)$/.test(file[`${side}Header`] ?? "");
  return fromEpoch && file.hunks.every((hunk) => hunk[`${side}Lines`] === 0);
}
