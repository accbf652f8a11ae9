import { posix } from "node:path";
import picomatch from "picomatch";
import { liesIn } from "./names.ts";

export type Selection = ReturnType<typeof selectionOf>;

/** What `harness.include` and `harness.exclude` say about paths relative to the harness folder. */
export function selectionOf(include: string[] = [], exclude: string[] = []) {
  const negated = include.filter((text) => text.startsWith("!"));
  const wanted = include.filter((text) => !negated.includes(text)).map(globOf);
  const unwanted = [...exclude, ...negated.map((text) => text.slice(1))].map(globOf);
  const names = (path: string) => wanted.some(({ base }) => liesIn(base, path));

  return {
    /** An include spells this path out before any wildcard. Only that brings back what is ignored by default. */
    names,
    excludes: (path: string) => unwanted.some((glob) => glob.matches(path)),
    includes: (path: string) => wanted.length === 0 || wanted.some((glob) => glob.matches(path)),
    mayIncludeBelow: (folder: string) =>
      wanted.length === 0 ||
      names(folder) ||
      wanted.some(({ base, literal }) => base === "" || liesIn(folder, base) || liesIn(literal, folder)),
    unmatched: (paths: string[]) => wanted.filter((glob) => !paths.some(glob.matches)).map((glob) => glob.text),
  };
}

function globOf(text: string) {
  const trimmed = posix.normalize(text).replace(/^\/|\/$/g, "");
  const literal = trimmed === "." || trimmed === "" ? "**" : trimmed;
  const isMatch = picomatch([literal, `${literal}/**`], { dot: true });
  return {
    text,
    literal,
    base: picomatch.scan(literal).base,
    // A folder may be called `[id]` or `(admin)`.
    matches: (path: string) => liesIn(path, literal) || isMatch(path),
  };
}
