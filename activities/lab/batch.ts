import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { known } from "../../core/state.ts";
import type { Trial, TrialRef } from "../../core/trial.ts";
import type { Lab } from "./lab.ts";
import { throwIfOutage } from "./outage.ts";
import type { Probation } from "./probation.ts";
import { type Account, runTrial } from "./trial.ts";

const TRIES = 3;
const RETRY_AFTER_MS = 200;
/** After this many errors in a row, a control trial decides whether to go on. */
const SUSPECT_STREAK = 10;

/** How a worker shares a batch with others. */
export interface Share {
  /** Whether the trial at a position is this worker's to run. */
  claim?: (position: number) => Promise<boolean>;
  /** Once it aborts, no trial starts. */
  drain?: AbortSignal;
  attend?: Probation;
}

/** Runs those of the trials that are not finished, and stores each as it ends. False if a drain left some of them. */
export async function runBatch(
  lab: Lab,
  refs: TrialRef[],
  account: Account,
  onTrial?: (trial: Trial) => unknown,
  { claim, drain, attend = (run) => run() }: Share = {},
): Promise<boolean> {
  const { store, snapshot } = lab;
  const hashes = [...new Set(refs.map((ref) => ref.tree))];
  const trees = new Map(
    await Promise.all(hashes.map(async (hash) => [hash, await store.blobs.getTree(hash)] as const)),
  );
  const finished = await store.trials.results(snapshot.context, hashes, []);
  // A signal of the batch's own, which every trial in flight may listen to.
  const signal = AbortSignal.any([account.signal]);
  setMaxListeners(0, signal);

  const errors: string[] = [];
  let [ran, streak, whole] = [0, 0, true];
  let halted: { why: unknown } | undefined;
  function mayStart(): boolean {
    signal.throwIfAborted();
    whole &&= !drain?.aborted;
    return whole && !halted;
  }

  async function runOne(ref: TrialRef, position: number): Promise<void> {
    if (finished(ref) || !mayStart() || (claim && !(await claim(position)))) return;
    const [tree, each] = [known(trees.get(ref.tree), ref.tree), known(lab.cases.get(ref.case), ref.case)];
    for (let attempt = 1; mayStart(); attempt++) {
      const { trial, trace, doubtful } = await attend(
        () => runTrial(lab, ref, tree, each, { ...account, signal }),
        account,
      );
      if ((trial.status === "error" || doubtful) && attempt < TRIES) {
        await sleep(RETRY_AFTER_MS * attempt);
        continue;
      }
      await store.trials.put(trial, trace);
      await onTrial?.(trial);
      ran += 1;
      streak = trial.status === "error" ? streak + 1 : 0;
      if (trial.status === "error") errors.push(trial.reason);
      if (streak > 0 && streak % SUSPECT_STREAK === 0) await throwIfOutage(lab, { ...account, signal }, trial.reason);
      return;
    }
  }

  // After a halt the trials in flight still finish: they are paid for.
  const limit = pLimit(snapshot.config.concurrency);
  await limit.map(refs, (ref, position) =>
    runOne(ref, position).catch((why: unknown) => {
      halted ??= { why };
    }),
  );
  if (halted) throw halted.why;
  const last = errors.at(-1);
  if (whole && last && errors.length > ran / 2) await throwIfOutage(lab, account, last);
  return whole;
}
