import type { LedgerEvent } from "./ledger.ts";
import { changeLines } from "./patch/changes.ts";
import { mergeTrees } from "./patch/merge.ts";
import { type Tree, treeHash } from "./tree.ts";

interface Layer {
  patch: string;
  before: Tree;
  after: Tree;
}

/** The promoted patches that lost lines when a person's edit was merged over the live version. */
export function displacedBy(live: Tree, merged: Tree, promoted: { id: string; before: Tree; after: Tree }[]): string[] {
  // A line that a patch added is one that undoing the patch would remove.
  const changed = new Set(changeLines(live, merged));
  return promoted
    .filter(({ before, after }) => changeLines(after, before).some((line) => changed.has(line)))
    .map(({ id }) => id);
}

/** Moves the staged patches onto a hand-edited version. One that no longer fits is rejected. */
export function rebaseStack(layers: Layer[], onto: Tree, version: string): { events: LedgerEvent[]; trees: Tree[] } {
  if (layers.length === 0) return { events: [], trees: [] };
  const events: LedgerEvent[] = [];
  const kept: { patch: string; tree: Tree }[] = [];
  for (const { patch, before, after } of layers) {
    const below = kept.at(-1)?.tree ?? onto;
    const { tree, conflicts } = mergeTrees(before, below, after);
    if (conflicts.length === 0 && treeHash(tree) !== treeHash(below)) {
      kept.push({ patch, tree });
      continue;
    }
    const reason = conflicts.length
      ? `It conflicts with the hand edit ${version} in ${conflicts.join(", ")}, whose lines win.`
      : `The hand edit ${version} already makes this change.`;
    events.push({ type: "patch-rejected", patch, rejection: { stage: "check", reason } });
  }
  events.push({ type: "stack-rebased", stack: kept.map(({ patch, tree }) => ({ patch, tree: treeHash(tree) })) });
  return { events, trees: kept.map(({ tree }) => tree) };
}
