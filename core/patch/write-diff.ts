import { formatPatch, type StructuredPatchHunk } from "diff";
import { changedPaths, type Tree, type TreeFile, textOf } from "../tree.ts";
import { changedSpans, type Span, splitLines } from "./lines.ts";

const CONTEXT = 3;

/** The change in git's format. A binary file is only noted, so git cannot apply a diff that has one. */
export function unifiedDiff(before: Tree, after: Tree): string {
  return changedPaths(before, after)
    .map((path) => fileDiff(path, before.get(path), after.get(path)))
    .join("");
}

function fileDiff(path: string, old: TreeFile | undefined, now: TreeFile | undefined): string {
  const [oldText, newText] = [old, now].map((file) => (file ? textOf(file) : ""));
  const [oldMode, newMode] = [old, now].map((file) => file && (file.executable ? "100755" : "100644"));
  const isText = oldText !== undefined && newText !== undefined;
  return formatPatch({
    isGit: true,
    isCreate: !old,
    isDelete: !now,
    isBinary: !isText && !(old && now?.content.equals(old.content)),
    oldFileName: old ? `a/${path}` : "/dev/null",
    newFileName: now ? `b/${path}` : "/dev/null",
    oldHeader: undefined,
    newHeader: undefined,
    ...(oldMode === newMode ? {} : { oldMode, newMode }),
    hunks: isText ? hunksOf(splitLines(oldText), splitLines(newText)) : [],
  });
}

/** Built from `changedSpans`, whose cost is bounded, and so that a diff agrees with its `diffStat`. */
function hunksOf(before: string[], after: string[]): StructuredPatchHunk[] {
  const groups: { whole: Span; spans: Span[] }[] = [];
  for (const span of changedSpans(before, after)) {
    const last = groups.at(-1);
    if (last && span.start - last.whole.end <= 2 * CONTEXT) {
      last.whole = { ...last.whole, end: span.end, newEnd: span.newEnd };
      last.spans.push(span);
    } else groups.push({ whole: span, spans: [span] });
  }
  return groups.map(({ whole, spans }) => {
    const [above, below] = [Math.min(CONTEXT, whole.start), Math.min(CONTEXT, before.length - whole.end)];
    const body = spans.flatMap((span, i) => [
      ...marked("-", before.slice(span.start, span.end)),
      ...marked("+", after.slice(span.newStart, span.newEnd)),
      ...marked(" ", before.slice(span.end, spans[i + 1]?.start ?? span.end + below)),
    ]);
    return {
      oldStart: whole.start - above + 1,
      oldLines: above + whole.end - whole.start + below,
      newStart: whole.newStart - above + 1,
      newLines: above + whole.newEnd - whole.newStart + below,
      lines: [...marked(" ", before.slice(whole.start - above, whole.start)), ...body],
    };
  });
}

function marked(sign: string, lines: string[]): string[] {
  return lines.flatMap((line) =>
    line.endsWith("\n") ? [sign + line.slice(0, -1)] : [sign + line, "\\ No newline at end of file"],
  );
}
