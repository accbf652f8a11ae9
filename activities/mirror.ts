import { join } from "node:path";
import { openMirror } from "../adapters/git/mirror.ts";
import { openLog } from "../adapters/log.ts";
import type { Project } from "../adapters/project.ts";
import { historyOf, versionRef } from "../core/history.ts";

export const mirrorDir = (project: Pick<Project, "stateDir">) => join(project.stateDir, "harness.git");

/** The private git repository, and what the ledger says that it should hold. */
export async function mirrorOf(project: Project) {
  const state = await project.store.ledger.state();
  const mirror = openMirror(mirrorDir(project), project.store.blobs.getTree);
  return { mirror, commits: historyOf(state), liveRef: state.live && versionRef(state.live.name) };
}

/** The store is the truth, so a decision stands even when git fails. `verify` then says what is wrong. */
export async function updateMirror(project: Project): Promise<void> {
  const { mirror, commits, liveRef } = await mirrorOf(project);
  await mirror
    .update(commits, liveRef)
    .catch((err: unknown) => openLog(project.stateDir).warn({ err }, "git mirror not updated"));
}
