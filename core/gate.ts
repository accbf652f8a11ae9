import type { Case } from "./case.ts";
import { RULE, type Rule, weigh } from "./evidence.ts";
import { difference, type Score, scoreOf } from "./stats.ts";
import { missingStep, type Results, repeatNumbers, type Step, trialsOf } from "./trial.ts";
import { shuffledUnits } from "./units.ts";

const BATCH = 10;
/** A stack is dropped after this many failed tests, or this many cycles unpromoted. */
export const MOST_FAILED_TESTS = 3;
export const MOST_STACK_CYCLES = 10;

/** The terms of one test, fixed before its first trial. */
export interface GateTerms {
  number: number;
  rule: Rule;
  alpha: number;
  seed: string;
  repeats: number;
  liveTree: string;
  stackTree: string;
}

export interface GateVerdict {
  passed: boolean;
  gaveUp: boolean;
  evidence: number;
  /** One for each unit, in the seeded order, up to the one that decided. */
  differences: number[];
  /** Both on the units that were used. The stack's is biased upward, since a test stops when it is ahead. */
  before: Score;
  after: Score;
}

/** Tests the stack against the live version: results so far in, the next batch or a verdict out. */
export function gateStep(terms: GateTerms, holdout: Case[], results: Results): Step<GateVerdict> {
  const repeats = repeatNumbers.gate(terms.number, terms.repeats);
  const live = { tree: terms.liveTree, repeats };
  const stack = { tree: terms.stackTree, repeats };
  const units = shuffledUnits(holdout, terms.seed);
  // Both sides run anew and next to each other, so a provider's good hour helps them alike.
  const trialsIn = (cases: Case[]) =>
    cases.flatMap((each) => repeats.flatMap((r) => [live, stack].flatMap(({ tree }) => trialsOf(tree, [each], [r]))));

  const waiting = units.findIndex((unit) => trialsIn(unit.cases).some((trial) => !results(trial)));
  const pairs = units.slice(0, waiting < 0 ? units.length : waiting).flatMap((unit) => {
    const d = difference(unit, stack, live, results);
    return d === undefined ? [] : [{ unit, d }];
  });
  const differences = pairs.map(({ d }) => d);
  const { result, evidence, used } = weigh(differences, terms.alpha, terms.rule);

  if (result === "open" && waiting >= 0) {
    const size = Math.max(BATCH, Math.ceil(units.length / 50));
    const through = units.slice(0, (Math.floor(waiting / size) + 1) * size);
    const trials = trialsIn(through.flatMap((unit) => unit.cases));
    const run = trials.filter((trial) => !results(trial));
    return { run, done: trials.length - run.length, total: 2 * repeats.length * holdout.length };
  }
  const cases = pairs.slice(0, used).flatMap(({ unit }) => unit.cases);
  return {
    verdict: {
      passed: result === "passed",
      gaveUp: result === "gave-up",
      evidence,
      differences: differences.slice(0, used),
      before: scoreOf(live, cases, results, "holdout"),
      after: scoreOf(stack, cases, results, "holdout"),
    },
  };
}

export interface Rehearsal {
  passed: boolean;
  evidence: number;
  alpha: number;
  before: Score;
  after: Score;
}

/** The same bet on train, where looking is free, so that the error budget goes to tests that can be won. */
export function rehearsalStep(
  terms: Pick<GateTerms, "alpha" | "seed" | "repeats" | "liveTree" | "stackTree">,
  train: Case[],
  results: Results,
): Step<Rehearsal> {
  const repeats = repeatNumbers.reference(terms.repeats);
  const live = { tree: terms.liveTree, repeats };
  const stack = { tree: terms.stackTree, repeats };
  const trials = [live, stack].flatMap(({ tree }) => trialsOf(tree, train, repeats));
  const missing = missingStep(trials, results);
  if (missing) return missing;
  const differences = shuffledUnits(train, terms.seed).flatMap((unit) => difference(unit, stack, live, results) ?? []);
  const { result, evidence } = weigh(differences, terms.alpha, { ...RULE, giveUpAfter: Number.POSITIVE_INFINITY });
  return {
    verdict: {
      passed: result === "passed",
      evidence,
      alpha: terms.alpha,
      before: scoreOf(live, train, results, "train"),
      after: scoreOf(stack, train, results, "train"),
    },
  };
}
