import { posix } from "node:path";
import { kindOf } from "./config/grader-kind.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Tree } from "./tree.ts";

/** Scripts are kept from the harness unasked. A data file may be the agent's own, so it is only pointed out. */
export function gradersFilesIn(tree: Tree, { config: { evals, harness }, cases }: Snapshot): string[] {
  const graders = [...evals.grade, ...cases.flatMap(({ assert = [] }) => assert)];
  const code = graders.filter((grader) => ["command", "javascript", "python"].includes(kindOf(grader)));
  const texts = new Set([evals.driver, ...code.map(({ value }) => value)]);
  const words = new Set([...texts].flatMap((text) => text?.match(/[\p{L}\p{N}_./@+-]+/gu) ?? []).map(posix.normalize));
  return [...tree.keys()]
    .map((path) => posix.join(harness.path, path))
    .filter((path) => words.has(path))
    .map(
      (path) =>
        `${path}:1: a grader or the driver names this file, and it is part of the harness, which can read it and patch it. If it holds answers or rules for grading, name it in evals.files.`,
    );
}
