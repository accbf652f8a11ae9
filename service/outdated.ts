import { takeInFolder } from "../activities/arrival.ts";
import { readHarness } from "../activities/harness-folder.ts";
import { readSources } from "../activities/suite.ts";
import { loadConfig } from "../adapters/config/load.ts";
import type { Project } from "../adapters/project.ts";
import { clip } from "../core/format.ts";
import type { GateTest } from "../core/records.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { changeSince } from "../core/stale.ts";
import { openCycle, type State, testOf } from "../core/state.ts";
import { changedPaths, treeHash } from "../core/tree.ts";

/** What has changed outside the ledger since a test, such that its result is about another agent. */
export async function whyOutdated(project: Project, state: State, test: GateTest): Promise<string | undefined> {
  const { blobs } = project.store;
  const sources = await readSources(project);
  const now = { ...sources, scripts: treeHash(sources.scripts) };
  const change = changeSince(await blobs.getJson<Snapshot>(test.snapshot), now);
  if (change) return `${change} since it was tested`;
  const { tree } = await takeInFolder(project, state, (await readHarness(project, sources)).tree);
  const edited = changedPaths(await blobs.getTree(test.liveTree), tree);
  return edited.length ? `it was tested without the edits since made to ${clip(edited.join(", "), 200)}` : undefined;
}

/** Patches that were staged for one objective would bury those that serve the other. */
async function unstageForOtherObjective({ store, configFile }: Project, state: State): Promise<void> {
  if (state.stack.length === 0 || !state.stackSnapshot) return;
  const then = (await store.blobs.getJson<Snapshot>(state.stackSnapshot)).config.gate.objective;
  if (then === (await loadConfig(configFile)).gate.objective) return;
  await store.ledger.decide(`unstage:${state.revision}`, (now) =>
    openCycle(now) || now.stackSnapshot !== state.stackSnapshot
      ? []
      : [{ type: "stack-unstaged", reason: "gate.objective has changed" }],
  );
}

/** Gives the patches of stale approvals, and of a stack with another objective, back to the cycles. */
export async function lapseOutdated(project: Project): Promise<State> {
  const { ledger } = project.store;
  const state = await ledger.state();
  await unstageForOtherObjective(project, state);
  for (const { test } of state.approvals) {
    const reason = await whyOutdated(project, state, testOf(state, test));
    if (reason) await ledger.decide(`lapse:${test}`, () => [{ type: "approval-lapsed", test, reason }]);
  }
  return ledger.state();
}
