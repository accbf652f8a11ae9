import { existsSync } from "node:fs";
import { join } from "node:path";
import { liesIn } from "../../adapters/folder/names.ts";
import { ignoredAmong } from "../../adapters/git/user/checkout.ts";
import { readFolderAt } from "../../adapters/git/user/objects.ts";
import type { Project } from "../../adapters/project.ts";
import { noSecrets } from "../../core/check/secrets.ts";
import { type PlannedCommit, pathsOf, planCommits, withPaths } from "../../core/delivery/commits.ts";
import { fileList } from "../../core/delivery/file-list.ts";
import { landmarksOf } from "../../core/delivery/landmarks.ts";
import type { Push } from "../../core/delivery/push.ts";
import { differingPaths } from "../../core/delivery/resemblance.ts";
import { type Step, stepsFrom } from "../../core/delivery/steps.ts";
import { RatchetError } from "../../core/errors.ts";
import { mergeTrees } from "../../core/patch/merge.ts";
import { liveOf, type State } from "../../core/state.ts";
import { changedPaths, type Tree } from "../../core/tree.ts";
import { findAnchor } from "./anchor.ts";
import type { Place } from "./place.ts";
import { createShelf } from "./shelf.ts";

/** Of the files that only a hand edit changes, those that git ignores, and those that only left the harness. */
async function privatePaths(place: Place, base: Tree, live: Tree, byHand: string[]): Promise<string[]> {
  // A file that harness.exclude has come to cover reads as deleted, though it is still there.
  const excluded = byHand.filter((path) => !live.has(path) && existsSync(join(place.dir, path)));
  const added = byHand.filter((path) => live.has(path) && !base.has(path));
  return [...excluded, ...(await ignoredAmong(place.checkout, added))];
}

/** Patches were checked when they were written. Hand edits never were, and a forced patch may have failed. */
function refuseSecrets(base: Tree, commits: PlannedCommit[], secrets: string[]): void {
  for (const [index, { step, tree: after }] of commits.entries()) {
    if (!step || step.undoes || (step.patch && step.version.origin !== "forced")) continue;
    const before = commits[index - 1]?.tree ?? base;
    const found = noSecrets({ before, after, secrets, editable: undefined, cases: [], earlier: [] });
    if (!found) continue;
    throw new RatchetError(
      `Nothing was pushed. In the ${step.patch ? "forced patch" : "hand edits"} of ${step.version.name}, ${found} Then run \`ratchet apply\`, and commit and push the folder yourself.`,
    );
  }
}

/** The commits that take the base branch to the live version. */
export async function planDelivery(project: Project, state: State, place: Place, merged: Push | undefined) {
  const { load, treeOf } = createShelf(project);
  const landmarks = landmarksOf(state, await project.store.ledger.entries());
  await load(landmarks.map(({ tree }) => tree));
  const wanted = new Set(landmarks.flatMap(({ tree }) => [...treeOf(tree).keys()]));
  const { tree: base, others } = await readFolderAt(place.checkout, place.tip, wanted);
  const where = `${place.remoteName}/${place.base}`;
  if (base.size === 0) {
    throw new RatchetError(
      `${where} has none of the harness's files in ${place.checkout.prefix || "its top folder"}. Commit and push the harness first, or name another branch with --base.`,
    );
  }

  const anchor = await findAnchor(place, base, landmarks, merged, treeOf);
  const steps = stepsFrom(state, anchor.versions);
  await load(steps.flatMap(({ before, after }) => [before, after]));
  const { name, tree: liveTree } = liveOf(state);
  const live = treeOf(liveTree);
  const merge = mergeTrees(treeOf(anchor.tree), base, live);
  const touched = (some: Step[]) => new Set(some.flatMap((step) => pathsOf(step, treeOf)));
  const [patched, undone] = [
    touched(steps.filter(({ patch }) => patch)),
    touched(steps.filter(({ undoes }) => undoes)),
  ];
  const changing = [...new Set([...changedPaths(base, merge.tree), ...merge.conflicts])];
  // The harness has a link's target under the link's name too, and a submodule's files as its own.
  const foreign = changing.filter((path) => others.some((other) => liesIn(path, other) || liesIn(other, path)));
  const byHand = changing.filter((path) => !patched.has(path) && !undone.has(path));
  const leftOut = [...foreign, ...(await privatePaths(place, base, live, byHand))];
  const target = withPaths(merge.tree, leftOut, base);

  const blocked = foreign.filter((path) => patched.has(path));
  if (blocked.length > 0) {
    throw new RatchetError(
      `${name} changes ${fileList(blocked)}, where ${where} has a symlink, a submodule or other files in the way. Nothing was pushed. Run \`ratchet apply\`, and commit the result yourself.`,
    );
  }
  const conflicts = merge.conflicts.filter((path) => !leftOut.includes(path));
  if (conflicts.length > 0) {
    throw new RatchetError(
      `${name} conflicts with ${where} in ${fileList(conflicts)}: both changed the same lines, or the branch lacks the file. Nothing was pushed. ` +
        `Pull ${place.base}, push any edits of your own, and run \`ratchet eval --limit 1\` to take the folder in; then run \`ratchet pr\` again.`,
    );
  }

  const commits = planCommits(base, target, steps, treeOf);
  refuseSecrets(base, commits, place.secrets);
  const differing = differingPaths(target, live).filter(
    (path) => live.has(path) && !others.some((other) => liesIn(path, other)),
  );
  return { from: anchor.tree, base, target, commits, differing };
}

export type Plan = Awaited<ReturnType<typeof planDelivery>>;
