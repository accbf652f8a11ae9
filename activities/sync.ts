import { randomUUID } from "node:crypto";
import type { Project } from "../adapters/project.ts";
import type { LedgerEvent } from "../core/ledger.ts";
import { mergeTrees } from "../core/patch/merge.ts";
import { lineage, liveOf, patchOf, type State } from "../core/state.ts";
import { displacedBy, rebaseStack } from "../core/sync.ts";
import { type Tree, treeHash } from "../core/tree.ts";
import { updateMirror } from "./mirror.ts";
import { readHarness, type Sources } from "./snapshot.ts";

/**
 * What the live version becomes with the folder's edits. The base is the folder as it last was, not a version, so
 * a folder that nobody touched undoes neither a promotion nor a rollback.
 */
export async function mergeFolder({ store }: Project, state: State, folder: Tree) {
  if (!state.live || !state.folder) return { tree: folder, conflicts: [] };
  const live = await store.blobs.getTree(state.live.tree);
  if (treeHash(folder) === state.folder) return { tree: live, conflicts: [] };
  return mergeTrees(await store.blobs.getTree(state.folder), live, folder);
}

async function editEvents(project: Project, state: State, folder: Tree): Promise<LedgerEvent[]> {
  const { getTree, putTree } = project.store.blobs;
  const { tree: merged, conflicts } = await mergeFolder(project, state, folder);
  const tree = await putTree(merged);
  const name = `v${state.versions.size + 1}`;
  if (!state.live) return [{ type: "version-made", version: { name, tree, origin: "initial", patches: [] } }];
  if (tree === state.live.tree) return [];

  const live = await getTree(state.live.tree);
  const suspects = conflicts.length ? lineage(state, state.live).flatMap((version) => version.patches) : [];
  const promoted = suspects.map(async (id) => {
    const { base, tree: after } = patchOf(state, id);
    return { id, before: await getTree(base), after: await getTree(after) };
  });
  const displaced = displacedBy(live, merged, await Promise.all(promoted));

  const layers = state.stack.map(async ({ patch, tree: after }, index) => ({
    patch,
    before: await getTree(state.stack[index - 1]?.tree ?? liveOf(state).tree),
    after: await getTree(after),
  }));
  const rebased = rebaseStack(await Promise.all(layers), merged, name);
  for (const each of rebased.trees) await putTree(each);
  const version = { name, tree, origin: "edit" as const, parent: state.live.name, patches: [], displaced };
  return [{ type: "version-made", version }, ...rebased.events];
}

/** Makes a version of what a person changed in the harness folder. */
export async function syncFolder(project: Project, sources: Sources): Promise<State> {
  const state = await project.store.ledger.decide(`sync:${randomUUID()}`, async (state) => {
    // Read inside the decision: if `apply` writes the folder meanwhile, the folder is read again.
    const { tree: folder } = await readHarness(project, sources);
    if (treeHash(folder) === state.folder) return [];
    const events = await editEvents(project, state, folder);
    return [{ type: "folder-synced", tree: await project.store.blobs.putTree(folder) }, ...events];
  });
  await updateMirror(project);
  return state;
}
