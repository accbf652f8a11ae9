import { takeSnapshot } from "../activities/snapshot.ts";
import type { Project } from "../adapters/project.ts";
import type { Split } from "../core/case.ts";
import { InputError } from "../core/errors.ts";
import { seededOrder } from "../core/hash.ts";
import { isReplay, type Snapshot } from "../core/snapshot.ts";
import { openCycle } from "../core/state.ts";
import { scoreOf } from "../core/stats.ts";
import { repeatNumbers, trialsOf } from "../core/trial.ts";
import { inSplit } from "../core/units.ts";
import type { Observer } from "./observer.ts";
import { previewHarness } from "./preflight.ts";
import { findTree } from "./refs.ts";
import { syncAndTell } from "./sync.ts";
import { freshRepeats, runTrialsHere } from "./trials.ts";

export interface EvalOptions {
  ref?: string;
  split?: Split;
  limit?: number;
  repeat?: number;
  concurrency?: number;
  cache?: boolean;
}

const FAILURES_LISTED = 20;

async function targetOf(project: Project, snapshot: Snapshot, asked: string | undefined, observer: Observer) {
  // A new version would end the running cycle, so until it is over, hand edits are scored and not recorded.
  const now = await project.store.ledger.state();
  const busy = openCycle(now)?.base;
  const found = findTree(busy ? now : await syncAndTell(project, snapshot, observer.say), asked ?? "live");
  if ("patch" in found)
    return { ref: found.patch.id, tree: found.patch.candidate?.tree ?? found.patch.tree, isPatch: true };
  const { name, tree } = found.version;
  const edited =
    busy && !asked ? await project.store.blobs.putTree((await previewHarness(project, snapshot)).tree) : tree;
  return { ref: edited === tree ? name : `${name} with your edits`, tree: edited, isPatch: false };
}

/** Scores a version or a patch. */
export async function evaluate(project: Project, options: EvalOptions, observer: Observer) {
  const { store } = project;
  const taken = await takeSnapshot(project, observer.say);
  const snapshot = {
    ...taken,
    config: { ...taken.config, concurrency: options.concurrency ?? taken.config.concurrency },
  };
  const { ref, tree, isPatch } = await targetOf(project, snapshot, options.ref, observer);

  const splits: Split[] = options.split ? [options.split] : isPatch ? ["train"] : ["train", "holdout"];
  const chosen = inSplit(snapshot.cases, ...splits);
  if (chosen.length === 0) {
    throw new InputError(
      `The suite has no ${splits.join(" or ")} cases. \`ratchet cases list\` shows the splits; a sealed one is made from 300 cases on.`,
    );
  }
  if (isPatch && !splits.includes("train"))
    observer.say("Choosing patches by held-out scores weakens what the gate can promise.");
  // Files are often sorted by answer, so a limit takes a fixed random sample rather than the first rows.
  const cases = options.limit ? seededOrder(chosen, "eval", ({ hash }) => hash).slice(0, options.limit) : chosen;

  const count = options.repeat ?? snapshot.config.evals.repeats;
  const side = {
    tree,
    repeats:
      options.cache === false ? await freshRepeats(project, snapshot, tree, count) : repeatNumbers.reference(count),
  };
  const refs = trialsOf(tree, cases, side.repeats);
  await store.trials.reopenIfAllCrashed(snapshot.context, tree, repeatNumbers.screen(0));
  const before = await store.trials.results(snapshot.context, [tree], []);
  const missing = refs.filter((trial) => !before(trial));
  const { spend, outage } = await runTrialsHere(project, snapshot, missing, `eval ${ref}`, observer);

  const results = await store.trials.results(snapshot.context, [tree], "all");
  const trials = refs.flatMap((trial) => results(trial) ?? []);
  const withStatus = (status: string) => trials.filter((trial) => trial.status === status);
  const unpassed = [
    ...withStatus("error"),
    ...withStatus("fail").filter(({ split }) => split === "train" || options.split),
  ];
  const overall = scoreOf(side, cases, results, splits.join(" and "));
  return {
    ref,
    ...overall,
    /** The cases that the score rests on; one with nothing but errors is not among them. */
    scored: overall.cases,
    cases: cases.length,
    splits: splits.map((split) => scoreOf(side, inSplit(cases, split), results, split)),
    trials: trials.length,
    passed: withStatus("pass").length,
    failed: withStatus("fail").length,
    errors: withStatus("error").length,
    cached: refs.length - missing.length,
    failures: [...new Map(unpassed.map((trial) => [trial.case, trial])).values()]
      .slice(0, FAILURES_LISTED)
      .map(({ id, caseId, status, reason }) => ({ trial: id, case: caseId, status, reason })),
    spend,
    outage,
    replay: isReplay(snapshot.config),
  };
}

export type EvalResult = Awaited<ReturnType<typeof evaluate>>;
