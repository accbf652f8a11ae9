import { applyPatch, type StructuredPatch } from "diff";
import { type Tree, type TreeFile, textOf } from "../tree.ts";
import { type Names, NO_FILE, namesOf } from "./diff-names.ts";
import { endingOf } from "./lines.ts";
import { pathProblem, tidyPath, treeOrClash } from "./paths.ts";
import type { ParsedDiff } from "./read-diff.ts";

type Applied = { tree: Tree } | { problem: string };

const REMAKE = "make the diff again against the live version";

/** `prefix` is the harness folder's own path, which a diff made at the root of a repository has on every file. */
export function applyDiff(tree: Tree, diff: ParsedDiff, options: { prefix?: string } = {}): Applied {
  const problem = diff.unsupported ?? diff.files.flatMap(writtenNames).map(pathProblem).find(Boolean);
  if (problem) return { problem };

  const prefix = `${tidyPath(options.prefix ?? "")}/`;
  const strip = (path: string) => (path.startsWith(prefix) ? path.slice(prefix.length) : path);
  const names = diff.files.map((file) =>
    namesOf(file, diff.noPrefix, (path) => tree.has(path) || tree.has(strip(path))),
  );
  const paths = names.flatMap(({ from, to }) => [from, to]).filter((path) => path !== undefined);
  const outside = paths.find((path) => !path.startsWith(prefix));

  const asWritten = applyFiles(tree, diff.files, names);
  if (outside !== undefined) {
    const mixed = "problem" in asWritten && paths.some((path) => !tree.has(path) && tree.has(strip(path)));
    return mixed
      ? { problem: `${outside} is outside the harness folder ${prefix}; leave it out of the diff.` }
      : asWritten;
  }
  // When the harness has a folder of its own name, the documented reading comes first.
  const hasNamesake = [...tree.keys()].some((path) => path.startsWith(prefix));
  if (hasNamesake && "tree" in asWritten) return asWritten;
  if (hasNamesake && paths.some((path) => tree.has(path) && !tree.has(strip(path)))) return asWritten;
  const stripped = names.map(({ from, to }) => ({ from: from && strip(from), to: to && strip(to) }));
  return applyFiles(tree, diff.files, stripped);
}

function writtenNames(file: StructuredPatch): string[] {
  return [file.oldFileName ?? "", file.newFileName ?? ""]
    .filter((name) => name !== NO_FILE)
    .map((name) => name.replace(/^[ab]\//, ""));
}

function applyFiles(base: Tree, files: StructuredPatch[], names: Names[]): Applied {
  const tree = new Map(base);
  for (const [i, file] of files.entries()) {
    const { from, to } = names[i] as Names;
    const path = from ?? to ?? "";
    const unsafe = pathProblem(path) ?? pathProblem(to ?? path);
    if (unsafe) return { problem: unsafe };
    // A copy is taken from the file as it was before the diff changed it.
    const old = (file.isCopy ? base.get(path) : undefined) ?? tree.get(path);
    const onlyAdds = file.hunks.length === 1 && file.hunks[0]?.oldLines === 0 && file.hunks[0].oldStart === 1;
    if (from && !old && !onlyAdds) {
      return { problem: `${from} is not in the harness; give paths relative to the harness folder.` };
    }
    if (to && to !== from && tree.has(to)) return { problem: `${to} already exists; ${REMAKE}.` };

    const content = patchedContent(old, file);
    if (!content || (!to && content.length > 0)) return { problem: `The diff does not match ${path}; ${REMAKE}.` };
    if (from && !file.isCopy) tree.delete(from);
    const executable = file.newMode ? (Number.parseInt(file.newMode, 8) & 0o100) !== 0 : (old?.executable ?? false);
    if (to) tree.set(to, { content, executable });
  }
  return treeOrClash(tree);
}

function patchedContent(old: TreeFile | undefined, file: StructuredPatch): Buffer | undefined {
  if (file.hunks.length === 0) return old?.content ?? Buffer.alloc(0);
  const text = old ? textOf(old) : "";
  if (text === undefined) return undefined;
  const exact = applyPatch(text, file);
  const patched = exact === false ? applyLoosely(text, file) : exact;
  return patched === false ? undefined : Buffer.from(patched);
}

/** For a diff that lost its carriage returns or trailing blanks on the way. */
function applyLoosely(text: string, file: StructuredPatch): string | false {
  const cr = endingOf(text).slice(0, -1);
  const hunks = file.hunks.map((hunk) => ({
    ...hunk,
    lines: hunk.lines.map((line, i) =>
      line.startsWith("+") && !hunk.lines[i + 1]?.startsWith("\\") ? line.replace(/\r?$/, cr) : line,
    ),
  }));
  const bare = (line: string) => line.replace(/^\uFEFF/, "").trimEnd();
  return applyPatch(
    text,
    { ...file, hunks },
    { autoConvertLineEndings: false, compareLine: (_number, line, _sign, wanted) => bare(line) === bare(wanted) },
  );
}
