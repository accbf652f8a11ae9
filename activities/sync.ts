import { randomUUID } from "node:crypto";
import type { Project } from "../adapters/project.ts";
import type { LedgerEvent } from "../core/ledger.ts";
import { lineage, liveOf, patchOf, type State } from "../core/state.ts";
import { displacedBy, rebaseStack } from "../core/sync.ts";
import { changedPaths, type Tree, treeHash } from "../core/tree.ts";
import { mergeFolder, placeOf, readHarness, type Sources } from "./harness-folder.ts";
import { updateMirror } from "./mirror.ts";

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
  const version = {
    name,
    tree,
    origin: "edit" as const,
    parent: state.live.name,
    patches: [],
    changed: changedPaths(live, merged),
    displaced,
  };
  return [{ type: "version-made", version }, ...rebased.events];
}

/** Makes a version of what a person changed in the harness folder. */
export async function syncFolder(project: Project, sources: Sources): Promise<State> {
  const state = await project.store.ledger.decide(`sync:${randomUUID()}`, async (state) => {
    // Read inside the decision: if `apply` writes the folder meanwhile, the folder is read again.
    const { tree: folder } = await readHarness(project, sources);
    if (treeHash(folder) === state.folder?.tree) return [];
    const events = await editEvents(project, state, folder);
    const tree = await project.store.blobs.putTree(folder);
    return [{ type: "folder-synced", folder: { tree, ...placeOf(project, sources) } }, ...events];
  });
  await updateMirror(project);
  return state;
}
