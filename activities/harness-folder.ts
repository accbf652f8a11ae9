import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { liesIn } from "../adapters/folder/names.ts";
import { readFolder } from "../adapters/folder/read.ts";
import type { Project } from "../adapters/project.ts";
import { InputError } from "../core/errors.ts";
import { mergeTrees } from "../core/patch/merge.ts";
import type { Folder } from "../core/records.ts";
import type { Snapshot } from "../core/snapshot.ts";
import type { State } from "../core/state.ts";
import { type Tree, treeHash } from "../core/tree.ts";

export type Sources = Pick<Snapshot, "config" | "caseFiles" | "graderFiles">;

export const placeOf = (project: Project, { config }: Sources): Omit<Folder, "tree"> => ({
  config: basename(project.configFile),
  path: config.harness.path,
});

/** A renamed config or a moved folder is the same agent. Another config with another folder is not. */
async function refuseAnotherAgent(project: Project, sources: Sources): Promise<void> {
  const { folder } = await project.store.ledger.state();
  const { config, path } = placeOf(project, sources);
  if (!folder || folder.config === config || resolve(project.dir, folder.path) === resolve(project.dir, path)) return;
  throw new InputError(
    `${project.stateDir} holds the history of ${folder.config}, whose harness is ${folder.path}, and ${config} names another one. ` +
      `Each agent needs a config in a folder of its own: move ${config} into one.`,
  );
}

/** A task that `evals.cases` does not name today may be a holdout case tomorrow. */
function withoutTasks(tree: Tree): Tree {
  const folders = [...tree.keys()].filter((path) => path.endsWith("/task.toml")).map(dirname);
  const tasks = folders.filter((folder) => tree.has(`${folder}/instruction.md`) && tree.has(`${folder}/tests/test.sh`));
  return tasks.length ? new Map([...tree].filter(([path]) => !tasks.some((task) => liesIn(path, task)))) : tree;
}

/** The harness folder as it is now, without the files that would give the answers away. */
export async function readHarness(project: Project, sources: Sources) {
  await refuseAnotherAgent(project, sources);
  const { config, caseFiles, graderFiles = [] } = sources;
  const { path, include, exclude } = config.harness;
  const dir = resolve(project.dir, path);
  const files = [
    project.configFile,
    ...caseFiles,
    ...graderFiles,
    ...(config.recording ? [config.recording.file] : []),
  ];
  const never = files.map((file) => resolve(project.dir, file));
  const task = never.find((folder) => liesIn(dir, folder) && existsSync(join(folder, "task.toml")));
  if (task) {
    throw new InputError(
      `harness.path (${path}) lies in the Harbor task ${task}, whose files the harness must not see. Move the task into a folder of its own.`,
    );
  }
  const { tree, skipped } = await readFolder(dir, { include, exclude, never });
  return { dir, tree: withoutTasks(tree), skipped };
}

/**
 * What the live version becomes with the folder's edits. The base is the folder as it last was, not a version, so
 * a folder that nobody touched undoes neither a promotion nor a rollback.
 */
export async function mergeFolder({ store }: Project, state: State, folder: Tree) {
  if (!state.live || !state.folder) return { tree: folder, conflicts: [] };
  const live = await store.blobs.getTree(state.live.tree);
  if ([state.folder.tree, state.applying].includes(treeHash(folder))) return { tree: live, conflicts: [] };
  return mergeTrees(await store.blobs.getTree(state.folder.tree), live, folder);
}
