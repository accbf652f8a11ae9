import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { LoadTree, MirrorCommit } from "./import.ts";
import { fillRepository, firstOfEachRef, initRepository, readRefs } from "./repository.ts";
import { GitFailure, runGit } from "./run.ts";

/** Every way in which the repository differs from the commits, a sentence each. Changes nothing. */
export async function auditRepository(gitDir: string, commits: MirrorCommit[], loadTree: LoadTree): Promise<string[]> {
  const problems: string[] = [];
  const noteFailure = (lead: string) => (error: unknown) => {
    if (!(error instanceof GitFailure)) throw error;
    const lines = error.output.split("\n").filter((line) => line && !/^(notice|warning)\b/.test(line));
    problems.push(...lines.map((line) => `${lead}: ${line}`));
    return undefined;
  };

  if (!existsSync(gitDir)) return firstOfEachRef(commits).map(({ ref }) => `${ref} is missing`);
  const actual = await readRefs(gitDir).catch(noteFailure("git cannot read the repository"));
  if (!actual) return problems;
  const expected = await expectedRefs(commits, loadTree);

  for (const { ref, parent } of firstOfEachRef(commits)) {
    const found = actual.get(ref);
    if (!found) {
      problems.push(`${ref} is missing`);
      continue;
    }
    if (found.tree !== expected.get(ref)?.tree) problems.push(`${ref} has other files or modes than the store`);
    // Either id will do, so that a parent whose ref was moved is not blamed on its children.
    const parents = parent ? [actual.get(parent)?.id, expected.get(parent)?.id] : [""];
    if (!parents.includes(found.parents)) {
      problems.push(parent ? `${ref} does not have ${parent} as its only parent` : `${ref} should have no parent`);
    }
  }
  for (const ref of actual.keys()) {
    if (/^refs\/(tags|patches)\//.test(ref) && !expected.has(ref)) problems.push(`${ref} is not in the ledger`);
  }
  await runGit(gitDir, ["fsck", "--no-dangling", "--no-progress"]).catch(noteFailure("git fsck"));
  return problems;
}

/** A throwaway twin gives every expected id in a fixed number of git processes, however long the history. */
async function expectedRefs(commits: MirrorCommit[], loadTree: LoadTree) {
  const twin = await mkdtemp(join(tmpdir(), "ratchet-verify-"));
  try {
    await initRepository(twin);
    await fillRepository(twin, commits, undefined, loadTree);
    return await readRefs(twin);
  } finally {
    await rm(twin, { recursive: true, force: true });
  }
}
