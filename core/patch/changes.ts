import { sha256 } from "../hash.ts";
import { changedPaths, type Tree, type TreeFile, textOf } from "../tree.ts";
import { changedSpans, splitLines, withoutEnding } from "./lines.ts";

export interface FileChange {
  path: string;
  /** A binary file has no lines. */
  binary: boolean;
  added: string[];
  removed: string[];
}

/** The lines that each changed file gains and loses. `normalise` says which differences do not count. */
export function fileChanges(before: Tree, after: Tree, normalise = (line: string) => line): FileChange[] {
  const linesIn = (file: TreeFile | undefined) => {
    const text = file ? textOf(file) : "";
    return text === undefined ? undefined : splitLines(text).map(normalise);
  };
  return changedPaths(before, after).map((path) => {
    const [old, now] = [linesIn(before.get(path)), linesIn(after.get(path))];
    if (!old || !now) return { path, binary: true, added: [], removed: [] };
    const spans = changedSpans(old, now);
    return {
      path,
      binary: false,
      added: spans.flatMap((span) => now.slice(span.newStart, span.newEnd)),
      removed: spans.flatMap((span) => old.slice(span.start, span.end)),
    };
  });
}

/** A fingerprint that stays the same when the same change is made elsewhere in the file, or spaced differently. */
export function changeLines(before: Tree, after: Tree): string[] {
  const hashes = (path: string, sign: string, lines: string[]) =>
    lines
      .map((line) => line.replace(/\s+/g, " ").trim())
      .filter((line) => line !== "")
      .map((line) => sha256(`${path}\0${sign}${line}`).slice(0, 12));
  return fileChanges(before, after, withoutEnding)
    .flatMap(({ path, added, removed }) => [...hashes(path, "+", added), ...hashes(path, "-", removed)])
    .sort();
}

export function diffStat(before: Tree, after: Tree): { files: string[]; added: number; removed: number } {
  const changes = fileChanges(before, after);
  return {
    files: changes.map(({ path }) => path),
    added: changes.reduce((sum, { added }) => sum + added.length, 0),
    removed: changes.reduce((sum, { removed }) => sum + removed.length, 0),
  };
}
