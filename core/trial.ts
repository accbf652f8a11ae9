import type { Case, Split } from "./case.ts";
import { sha256 } from "./hash.ts";
import type { Usage } from "./trace.ts";

/** Names a trial within one context, which covers the run settings, the model and the grader. */
export interface TrialRef {
  tree: string;
  case: string;
  repeat: number;
}

/** How the harness's run ended. Anything but `answered` is a fail that no grader saw, except in a Harbor task. */
export type Ending = "answered" | "crashed" | "timed-out" | "flooded" | "call-limit";

export interface Trial extends TrialRef {
  id: string;
  context: string;
  /** The cycle or command that ran it, and paid for it. */
  scope: string;
  caseId: string;
  split: Split;
  status: "pass" | "fail" | "error";
  /** Null for an error, which is never scored. */
  score: number | null;
  ending: Ending | null;
  reason: string;
  usage: Usage;
  ms: number;
}

export function trialId(context: string, trial: TrialRef): string {
  return `t${sha256(`${context}:${trial.tree}:${trial.case}:${trial.repeat}`).slice(0, 20)}`;
}

/** The stored result of a trial; undefined when it has yet to run. */
export type Results = (trial: TrialRef) => Pick<Trial, "score" | "ending" | "reason"> | undefined;

/** Trials that a race needs next, with how many it has and may need in all. */
export interface Wanted {
  run: TrialRef[];
  done: number;
  total: number;
  /** Up to so many of the trials that would be wanted next, should these not decide. `room` is what the budget allows. */
  ahead?: (count: number, room: number) => TrialRef[];
  /** So many of those will be wanted whatever these show. */
  certain?: number;
}

export type Step<Verdict> = Wanted | { verdict: Verdict };

const range = (from: number, count: number) => Array.from({ length: count }, (_, index) => from + index);

/** Each purpose has repeat numbers of its own, so a result that picked a winner is never used to prove it. */
export const repeatNumbers = {
  reference: (count: number) => range(0, count),
  screen: (pass: number) => 10_000 + pass,
  control: 100_000,
  gate: (test: number, count: number) => range(1_000_000 + test * 100, count),
  /** `--no-cache` and `validate` count up from here. */
  firstFresh: 1_000_000_000,
};

export function trialsOf(tree: string, cases: readonly Case[], repeats: number[]): TrialRef[] {
  const trials: TrialRef[] = [];
  for (const each of cases) for (const repeat of repeats) trials.push({ tree, case: each.hash, repeat });
  return trials;
}

/** Asks for those of the trials that have no result, some hundreds at a time. */
export function missingStep(trials: TrialRef[], results: Results): Wanted | undefined {
  const missing = trials.filter((trial) => !results(trial));
  if (missing.length === 0) return undefined;
  const size = Math.max(400, Math.ceil(trials.length / 50));
  return { run: missing.slice(0, size), done: trials.length - missing.length, total: trials.length };
}
