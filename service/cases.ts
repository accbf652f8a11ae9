import { readSuite } from "../activities/suite.ts";
import { recallConfig } from "../adapters/config/recall.ts";
import type { Project } from "../adapters/project.ts";
import { inputKey } from "../core/splits.ts";

/** The cases as they were read, each with its split. */
export async function listCases(project: Project) {
  const { cases } = await readSuite(project, undefined, await recallConfig(project));
  const moves = await project.store.splits.moved();
  return cases.map(({ id, input, expected, split, group, mustPass, tags, vars, turns, assert, threshold }) => ({
    id,
    input,
    expected: expected ?? null,
    split,
    group,
    mustPass,
    tags,
    vars,
    turns,
    assert,
    threshold,
    moved: moves.size > 0 ? moves.get(inputKey({ input, turns }))?.moved : undefined,
  }));
}
