import { RatchetError } from "../../core/errors.ts";
import { known } from "../../core/state.ts";
import { repeatNumbers } from "../../core/trial.ts";
import type { Lab } from "./lab.ts";
import { type Account, runTrial } from "./trial.ts";

export class Outage extends RatchetError {
  constructor(reason: string) {
    super(
      `Trials keep ending in errors that are not the harness's own, so nothing can be scored. The last: ${reason.replace(/\.$/, "")}. ` +
        "Mend that and run again; finished trials are kept.",
    );
  }
}

/**
 * Tells an outage from errors that belong to some cases or to one patch, by a control: a tree and a case that have
 * given an answer before. The control is not stored, since it says nothing about any harness.
 */
export async function throwIfOutage(lab: Lab, account: Account, reason: string): Promise<void> {
  const answered = await lab.store.trials.someAnswered(lab.snapshot.context);
  const earlier = answered.find((trial) => lab.cases.has(trial.case));
  if (!earlier) throw new Outage(reason);
  const tree = await lab.store.blobs.getTree(earlier.tree);
  const ref = { tree: earlier.tree, case: earlier.case, repeat: repeatNumbers.control };
  const { trial } = await runTrial(lab, ref, tree, known(lab.cases.get(ref.case), ref.case), account);
  if (trial.status === "error") throw new Outage(reason);
}
