import { resolve } from "node:path";
import { changedIn } from "../adapters/folder/changed.ts";
import type { Project } from "../adapters/project.ts";
import type { State } from "../core/state.ts";
import type { Manifest } from "../core/tree.ts";

/** The harness files that were changed or removed since the last sync. What an unfinished `apply` wrote is no edit. */
export async function editedFiles({ dir, store }: Project, { folder, applying }: State): Promise<string[]> {
  if (!folder || applying) return [];
  return changedIn(resolve(dir, folder.path), await store.blobs.getJson<Manifest>(folder.tree));
}
