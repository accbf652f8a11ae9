import type { Case } from "./case.ts";
import { type Rule, weigh } from "./evidence.ts";
import { errorProne, type SideName, type Sides, worstDifference } from "./gate-errors.ts";
import { aheadIn } from "./look-ahead.ts";
import { isDeterministic, type Noise } from "./noise.ts";
import { caseScore, difference, type Score, scoreOf, sum } from "./stats.ts";
import { missingStep, type Results, repeatNumbers, type Step, type TrialRef } from "./trial.ts";
import { shuffledUnits, type Unit } from "./units.ts";

export { type Rehearsal, rehearsalStep } from "./rehearsal.ts";

const BATCH = 10;
/** Repeats are added until the agent's noise leaves about this variance in the mean difference: ±4 points. */
const NOISE_LEFT = 0.0015;
const OUTWEIGHED = "It wins more groups of cases than it loses, but loses so much in large ones that the score falls.";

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
  /** From rule 2: the units up to the one that decided that errors left without a difference. */
  leftOut?: number;
  /** Errors struck this side more, so the differences take each of them at its worst for the stack. */
  errorProne?: SideName;
  /** Why it did not pass, though the evidence was reached. */
  veto?: string;
}

/** How often a test runs each case on each side, from the noise on train. A stack's second try gets `most`. */
export function gateRepeats(noise: Noise | undefined, units: number, most: number, failedTests = 0): number {
  if (isDeterministic(noise)) return 1;
  if (!noise || failedTests > 0) return most;
  return Math.max(1, Math.min(most, Math.ceil(noise.disagreement / units / NOISE_LEFT)));
}

/** Where the batch that holds a test's first unfinished unit ends. */
export function batchEnd(units: Unit[], waiting: number): number {
  const size = Math.max(BATCH, Math.ceil(units.length / 50));
  return (Math.floor(waiting / size) + 1) * size;
}

/** Both sides run anew and next to each other, so a provider's good hour helps them alike. */
function trialsIn(units: Unit[], { live, stack }: Sides): TrialRef[] {
  const trials: TrialRef[] = [];
  for (const { cases } of units)
    for (const { hash } of cases)
      for (const repeat of live.repeats)
        trials.push({ tree: live.tree, case: hash, repeat }, { tree: stack.tree, case: hash, repeat });
  return trials;
}

/** Each unit has one vote, but a score is a mean over cases. Where some groups are large, the score has to rise too. */
function outweighedStep(units: Unit[], sides: Sides, results: Results): Step<boolean> {
  const sizes = units.map(({ cases }) => cases.length).sort((a, b) => a - b);
  if ((sizes.at(-1) ?? 0) <= 2 * (sizes[Math.floor((sizes.length - 1) / 2)] ?? 0)) return { verdict: false };
  const won = (unit: Unit) => unit.cases.length * (difference(unit, sides.stack, sides.live, results) ?? 0);
  return missingStep(trialsIn(units, sides), results) ?? { verdict: sum(units.map(won)) <= 0 };
}

/** Tests the stack against the live version: results so far in, the next batch or a verdict out. */
export function gateStep(terms: GateTerms, holdout: Case[], results: Results): Step<GateVerdict> {
  const repeats = repeatNumbers.gate(terms.number, terms.repeats);
  const sides = { live: { tree: terms.liveTree, repeats }, stack: { tree: terms.stackTree, repeats } };
  const units = shuffledUnits(holdout, terms.seed);
  const waiting = units.findIndex((unit) => trialsIn([unit], sides).some((trial) => !results(trial)));
  const finished = waiting < 0 ? units : units.slice(0, waiting);
  const isFirstRule = terms.rule.version === 1;

  function weighBy(differenceOn: (unit: Unit) => number | undefined) {
    const pairs = finished.flatMap((unit, index) => {
      const d = differenceOn(unit);
      return d === undefined ? [] : [{ d, through: index + 1 }];
    });
    const differences = pairs.map(({ d }) => d);
    const { result, evidence, used } = weigh(differences, terms.alpha, terms.rule);
    const through = result === "open" ? finished.length : (pairs[used - 1]?.through ?? 0);
    return { result, evidence, differences: differences.slice(0, used), through };
  }
  const plain = weighBy((unit) => difference(unit, sides.stack, sides.live, results));
  const prone =
    plain.result === "passed" && !isFirstRule ? errorProne(units.slice(0, plain.through), sides, results) : undefined;
  const { result, evidence, differences, through } = prone
    ? weighBy((unit) => worstDifference(unit, prone, sides, results))
    : plain;

  if (result === "open" && waiting >= 0) {
    const end = batchEnd(units, waiting);
    const trials = trialsIn(units.slice(0, end), sides);
    const run = trials.filter((trial) => !results(trial));
    const ahead = aheadIn(units, end, (next) => trialsIn(next, sides), results);
    return { run, done: trials.length - run.length, total: 2 * repeats.length * holdout.length, ahead };
  }
  const outweighed = result === "passed" && !isFirstRule ? outweighedStep(units, sides, results) : { verdict: false };
  if ("run" in outweighed) return outweighed;
  const lost = outweighed.verdict;

  const scoredOn = (side: SideName, each: Case) => caseScore(sides[side], each, results) !== undefined;
  const isPaired = (each: Case) => scoredOn("live", each) && scoredOn("stack", each);
  const cases = units
    .slice(0, through)
    .flatMap((unit) => (isFirstRule && unit.cases.some(isPaired) ? unit.cases : unit.cases.filter(isPaired)));
  return {
    verdict: {
      passed: result === "passed" && !lost,
      gaveUp: result === "gave-up",
      evidence,
      differences,
      before: scoreOf(sides.live, cases, results, "holdout"),
      after: scoreOf(sides.stack, cases, results, "holdout"),
      ...(isFirstRule ? {} : { leftOut: through - differences.length }),
      ...(prone ? { errorProne: prone } : {}),
      ...(lost ? { veto: OUTWEIGHED } : {}),
    },
  };
}
