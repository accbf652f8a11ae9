import { readSuite } from "../activities/snapshot.ts";
import type { Project } from "../adapters/project.ts";
import { inputKey } from "../core/splits.ts";

/** The cases as they were read, each with its split. */
export async function listCases(project: Project) {
  const { cases } = await readSuite(project);
  const records = await project.store.splits.all();
  return cases.map(({ id, input, expected, split, group, mustPass, vars }) => ({
    id,
    input,
    expected: expected ?? null,
    split,
    group,
    mustPass,
    vars,
    moved: records.get(inputKey(input))?.moved,
  }));
}
