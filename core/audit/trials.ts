import type { Case } from "../case.ts";
import { kindOf } from "../config/grader-kind.ts";
import type { Snapshot } from "../snapshot.ts";
import type { State } from "../state.ts";
import { repeatNumbers, type Trial, trialId } from "../trial.ts";
import { type Seal, trialDigest } from "./grounds.ts";

// What can be wrong with one stored trial. Each answer completes "Trial t…".

export interface StoredTrial {
  trial: Trial;
  at: string;
  /** The digest of its trace, if it has one. */
  trace?: string;
  /** `gc` has left only that digest. */
  pruned?: boolean;
}

/** A seal, with the decision that holds it. */
export interface Commitment {
  seal: Seal;
  /** Such as "certificate 2". */
  by: string;
  at: string;
}

/** These pass with a score of 1, and fail with less. A script, a judge or a threshold may rule otherwise. */
const YES_OR_NO = /^(equals|i?contains(-any|-all)?|starts-with|regex|number|is-json)$/;

function isYesOrNo({ evals }: Snapshot["config"], each: Case): boolean {
  if (each.task || evals.driver || (each.threshold ?? evals.threshold) !== undefined) return false;
  const graders = [...evals.grade, ...(each.assert ?? [])];
  return graders.every((grader) => YES_OR_NO.test(kindOf(grader)) && grader.weight !== 0);
}

function disagrees({ status, score, ending }: Trial, yesOrNo: boolean): boolean {
  if (status === "error") return score !== null || ending !== null;
  if (!["pass", "fail"].includes(status) || ending === null) return true;
  if (typeof score !== "number" || score < 0 || score > 1 + 1e-9) return true;
  return yesOrNo && ((status === "pass") !== (score === 1) || (ending !== "answered" && score !== 0));
}

/** `suite` is that of a cycle with the trial's context, if there was one. */
export function ownFault({ trial, trace }: StoredTrial, suite?: { config: Snapshot["config"]; each?: Case }) {
  if (trial.id !== trialId(trial.context, trial))
    return "has an id that does not fit its settings, tree, case and repeat";
  if (trace === undefined) return "has no trace";
  const yesOrNo = suite?.each !== undefined && isYesOrNo(suite.config, suite.each);
  return disagrees(trial, yesOrNo) ? "has a status that disagrees with its score" : undefined;
}

/** Whether a trial that a cycle is said to have run is one of that cycle's snapshot. */
export function cycleFault({ context, split }: Trial, cycle: string, snapshot: Snapshot, each: Case | undefined) {
  const fits = context === snapshot.context && each?.split === split;
  return fits ? undefined : `does not fit the settings, cases and splits of ${cycle}, which it says it ran in`;
}

const [FIRST_GATE = 0, SECOND_GATE = 0] = [0, 1].flatMap((test) => repeatNumbers.gate(test, 1));
/** The guardrails' own repeat numbers begin far above. */
const MOST_TESTS = 500_000;

/** The number of the gate test whose repeat numbers a trial has, if it has such. */
export function testNumberOf({ repeat }: Trial): number | undefined {
  const number = Math.floor((repeat - FIRST_GATE) / (SECOND_GATE - FIRST_GATE));
  return number >= 1 && number <= MOST_TESTS ? number : undefined;
}

/** Only a cycle runs a test's trials, and only once the test is open. */
export function testFault(trial: Trial, number: number, { tests, cycles }: State): string | undefined {
  const test = tests[number - 1];
  if (!test)
    return `is of test ${number}, which the ledger does not hold: it was added, or the ledger's end was cut off`;
  const fits =
    [test.liveTree, test.stackTree].includes(trial.tree) &&
    repeatNumbers.gate(number, test.repeats).includes(trial.repeat) &&
    cycles.has(trial.scope);
  return fits ? undefined : `has a repeat number of test ${number}, which did not ask for it`;
}

function wasRunAgain({ trial, at }: StoredTrial, kept: Trial, sealedAt: string): boolean {
  const reopened: Trial = { ...kept, status: "error", score: null, ending: null };
  const isReopened = kept.status !== "error" && trialDigest(reopened) === trialDigest(trial);
  // A worker's clock may be behind, but another cycle or command can only have come later.
  return isReopened || at > sealedAt || trial.scope !== kept.scope;
}

export function sealFault(stored: StoredTrial, { seal: [row, trace, kept], by, at }: Commitment): string | undefined {
  const [sameRow, sameTrace] = [row === trialDigest(stored.trial), trace === stored.trace];
  if ((sameRow && sameTrace) || (kept && wasRunAgain(stored, kept, at))) return undefined;
  return sameRow ? `has another trace than when ${by} read it` : `was changed after ${by} read it`;
}
