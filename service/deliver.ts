import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { takeInFolder } from "../activities/arrival.ts";
import { placeOf, readHarness } from "../activities/harness-folder.ts";
import { readSources } from "../activities/suite.ts";
import { exportTree, updateFolder } from "../adapters/folder/write.ts";
import type { Project } from "../adapters/project.ts";
import { RatchetError } from "../core/errors.ts";
import { liveOf } from "../core/state.ts";
import { treeHash } from "../core/tree.ts";
import { oneAtATime } from "./one-at-a-time.ts";
import { findVersion } from "./refs.ts";
import { syncAndTell } from "./sync.ts";
import { refuseUncommitted } from "./uncommitted.ts";

/**
 * Writes the live version into the harness folder. Hand edits are merged into it first, so none is lost. In a git
 * repository it takes `force` to write over a file whose edits are not committed.
 */
export function apply(project: Project, say: (line: string) => void, { force = false }: { force?: boolean } = {}) {
  return oneAtATime(project, "apply", () => writeLive(project, say, force));
}

async function writeLive(project: Project, say: (line: string) => void, force: boolean) {
  const { store } = project;
  const sources = await readSources(project);
  // The sync makes a version of the edits, so a refusal that is to change nothing must come before it.
  const found = await readHarness(project, sources);
  const { tree: foreseen } = await takeInFolder(project, await store.ledger.state(), found.tree);
  if (!force) await refuseUncommitted(project, found.dir, found.tree, foreseen);

  const state = await syncAndTell(project, sources, say);
  const live = liveOf(state);
  const { dir, tree: folder } = await readHarness(project, sources);
  if (treeHash(folder) !== state.folder?.tree)
    throw new RatchetError(`${dir} changed while it was being read. Nothing was written; run \`ratchet apply\` again.`);
  const tree = await store.blobs.getTree(live.tree);
  if (live.tree === state.folder.tree) return { live: live.name, dir, written: [], removed: [] };
  // A promotion, a rollback or an editor may have come between.
  if (!force && (live.tree !== treeHash(foreseen) || state.folder.tree !== treeHash(found.tree)))
    await refuseUncommitted(project, dir, folder, tree);

  // Said beforehand, so that if this process dies, what it wrote is not taken for a hand edit.
  await store.ledger.decide(`apply:${randomUUID()}`, () => [{ type: "apply-begun", version: live.name }]);
  const changes = await updateFolder(dir, folder, tree);
  // A patch may have made a file that the folder's rules leave out. Its absence must not read as a deletion.
  const { tree: readable } = await readHarness(project, sources);
  const base = await store.blobs.putTree(new Map([...tree].filter(([path]) => readable.has(path))));
  await store.ledger.decide(`apply:${randomUUID()}`, () => [
    { type: "folder-synced", folder: { tree: base, applied: live.name, ...placeOf(project, sources) } },
  ]);
  return { live: live.name, dir, ...changes };
}

export async function checkout({ store }: Project, ref: string, dir: string) {
  const version = findVersion(await store.ledger.state(), ref);
  const tree = await store.blobs.getTree(version.tree);
  await exportTree(resolve(dir), tree);
  return { version: version.name, dir: resolve(dir), files: [...tree.keys()] };
}
