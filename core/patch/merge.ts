import { compareText } from "../hash.ts";
import { sameFile, type Tree, type TreeFile, textOf } from "../tree.ts";
import { containsLines, linesOf, mergeText } from "./merge-text.ts";
import { folderClashes } from "./paths.ts";

type Side = TreeFile | undefined;

/** A three-way merge that always gives a tree. On a conflict `theirs` wins those lines, and the path is listed. */
export function mergeTrees(base: Tree, ours: Tree, theirs: Tree): { tree: Tree; conflicts: string[] } {
  const tree = new Map<string, TreeFile>();
  const conflicts = new Set<string>();
  for (const path of [...new Set([...ours.keys(), ...theirs.keys()])].sort(compareText)) {
    const { file, conflict } = mergeFile(base.get(path), ours.get(path), theirs.get(path));
    if (file) tree.set(path, file);
    if (conflict) conflicts.add(path);
  }
  for (const { file, inside } of folderClashes(tree)) {
    const displaced = theirs.has(file) ? inside : file;
    tree.delete(displaced);
    conflicts.add(displaced);
  }
  return { tree, conflicts: [...conflicts].sort(compareText) };
}

function mergeFile(base: Side, ours: Side, theirs: Side): { file: Side; conflict: boolean } {
  if (sameFile(base, theirs)) return { file: ours, conflict: false };
  if (sameFile(base, ours) || sameFile(ours, theirs)) return { file: theirs, conflict: false };
  if (!ours || !theirs) {
    const edited = !sameLines(base, ours ?? theirs);
    return { file: edited ? theirs : undefined, conflict: edited };
  }
  const executable = theirs.executable === (base?.executable ?? false) ? ours.executable : theirs.executable;
  const { content, conflict } = mergeContent(base, ours, theirs);
  return { file: { content, executable }, conflict };
}

function mergeContent(base: Side, ours: TreeFile, theirs: TreeFile): { content: Buffer; conflict: boolean } {
  if (base?.content.equals(theirs.content)) return { content: ours.content, conflict: false };
  if (base?.content.equals(ours.content) || ours.content.equals(theirs.content)) {
    return { content: theirs.content, conflict: false };
  }
  const [baseText, ourText, theirText] = [base, ours, theirs].map((file) => file && textOf(file));
  if (baseText !== undefined && ourText !== undefined && theirText !== undefined) {
    const { text, conflict } = mergeText(baseText, ourText, theirText);
    return { content: Buffer.from(text), conflict };
  }
  // Two new files of one name are not joined: one program or JSON document after another is rarely valid.
  if (!base && holds(theirs, ours)) return { content: theirs.content, conflict: false };
  if (!base && holds(ours, theirs)) return { content: ours.content, conflict: false };
  return { content: theirs.content, conflict: true };
}

function holds(whole: Side, part: Side): boolean {
  const [wholeText, partText] = [whole, part].map((file) => file && textOf(file));
  return wholeText !== undefined && partText !== undefined && containsLines(linesOf(wholeText), linesOf(partText));
}

function sameLines(a: Side, b: Side): boolean {
  return a?.executable === b?.executable && holds(a, b) && holds(b, a);
}
