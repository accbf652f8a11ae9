import { existsSync } from "node:fs";
import { relative } from "node:path";
import { readHarness } from "../activities/harness-folder.ts";
import type { Reference } from "../activities/mining/train.ts";
import { takeSnapshot } from "../activities/snapshot.ts";
import { readSuite } from "../activities/suite.ts";
import { loadCases } from "../adapters/cases/load.ts";
import { problemOf } from "../adapters/config/issues.ts";
import { readConfigFile } from "../adapters/config/load.ts";
import type { PartialConfig } from "../adapters/config/partial.ts";
import { isBlock } from "../adapters/config/problem.ts";
import type { Project } from "../adapters/project.ts";
import type { Case } from "../core/case.ts";
import { Config } from "../core/config.ts";
import { trainSide } from "../core/reference.ts";
import { assignSplits } from "../core/splits.ts";
import { stackTree } from "../core/state.ts";
import type { Tree } from "../core/tree.ts";
import { inSplit } from "../core/units.ts";

export interface Suite {
  cases: Case[];
  tree: Tree;
  /** Left out when no trial can have been run. */
  reference?: Reference;
}

/** The config's `evals` block, if it has one. */
async function evalsIn({ configFile }: Project): Promise<Config["evals"] | undefined> {
  if (!existsSync(configFile)) return undefined;
  const { value, refuse } = await readConfigFile(configFile);
  if (!isBlock(value) || value.evals === undefined || value.evals === null) return undefined;
  const parsed = Config.pick({ evals: true }).safeParse({ evals: value.evals }, { reportInput: true });
  if (!parsed.success) throw refuse(parsed.error.issues.map((issue) => problemOf(issue)));
  return parsed.data.evals;
}

/**
 * As much of a suite and a harness as the project has. A suite that cannot be read is an error, since without it
 * nothing would keep its held-out cases from the miner.
 */
export async function readWhatThereIs(
  project: Project,
  config: PartialConfig,
  notify: (line: string) => void,
): Promise<Suite> {
  const { store, dir } = project;
  const state = await store.ledger.state();
  const evals = await evalsIn(project);
  if (evals && config.harness?.command) {
    if (!state.live) {
      const sources = await readSuite(project, notify);
      return { cases: sources.cases, tree: (await readHarness(project, sources)).tree };
    }
    const { cases, context } = await takeSnapshot(project, notify);
    const side = trainSide(stackTree(state), evals.repeats);
    const stored = await store.trials.results(context, [side.tree], "all");
    const reference = { side, train: inSplit(cases, "train"), stored };
    return { cases, tree: await store.blobs.getTree(side.tree), reference };
  }

  const { rows, files, taskFolders } = evals ? await loadCases(dir, evals) : { rows: [], files: [], taskFolders: [] };
  const { cases } = await store.splits.update((stored) => assignSplits(rows, stored));
  const { harness } = config;
  const caseFiles = [...files, ...taskFolders].map((file) => relative(dir, file));
  const folder = harness && (await readHarness(project, { config: { ...config, harness } as Config, caseFiles }));
  return { cases, tree: folder?.tree ?? new Map() };
}
