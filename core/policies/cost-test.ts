import type { Case } from "../case.ts";
import { batchEnd } from "../gate.ts";
import { errorProne, type SideName } from "../gate-errors.ts";
import { aheadIn } from "../look-ahead.ts";
import { scoreOf } from "../stats.ts";
import { missingStep, repeatNumbers, type Step, trialsOf } from "../trial.ts";
import { shuffledUnits, type Unit, unitsOf } from "../units.ts";
import { evidenceAfter, savingOf, shifted, weighCost } from "./cost-evidence.ts";
import { errorsIn, testPairs } from "./error-pairs.ts";
import { costsOf, isCheaper, type Measured, pairsOf, sideBySide } from "./measure.ts";
import type { CostTerms, Rehearsed, TestTerms, TestVerdict } from "./terms.ts";

/** Tests on the holdout that the stack is cheaper than the live version, and no worse than the margin. */
export function costTestStep(terms: TestTerms, cost: CostTerms, holdout: Case[], results: Measured): Step<TestVerdict> {
  const { margin, measure, rule } = cost;
  const repeats = repeatNumbers.gate(terms.number, terms.repeats);
  const [live, stack] = [
    { tree: terms.liveTree, repeats },
    { tree: terms.stackTree, repeats },
  ];
  const units = shuffledUnits(holdout, terms.seed);
  function wantedFor(some: Unit[]) {
    const cases = some.flatMap((unit) => unit.cases);
    return sideBySide([live.tree, stack.tree], cases, repeats, results);
  }
  const waiting = units.findIndex((unit) => wantedFor([unit]));
  const finished = waiting < 0 ? units : units.slice(0, waiting);

  function weighBy(prone?: SideName) {
    const pairs = testPairs(finished, { live, stack }, measure, results, prone);
    const weighing = weighCost(pairs, margin, terms.alpha, rule);
    const taken = pairs.slice(0, weighing.used);
    const last = weighing.result === "open" ? undefined : taken.at(-1);
    return { ...weighing, taken, seen: last ? finished.slice(0, finished.indexOf(last.unit) + 1) : finished };
  }
  const plain = weighBy();
  const prone = plain.result === "passed" ? errorProne(plain.seen, { live, stack }, results) : undefined;
  const { result, cheaper, noWorse, taken, seen } = prone ? weighBy(prone) : plain;

  if (result === "open" && waiting >= 0) {
    const end = batchEnd(units, waiting);
    const wanted = wantedFor(units.slice(0, end));
    const ahead = aheadIn(units, end, (next) => wantedFor(next)?.run ?? [], results);
    if (wanted) return { ...wanted, total: 2 * repeats.length * holdout.length, ahead };
  }
  const cases = taken.flatMap(({ unit }) => unit.cases);
  return {
    verdict: {
      passed: result === "passed",
      gaveUp: result === "gave-up",
      evidence: Math.min(cheaper, noWorse),
      differences: taken.map(({ d }) => d),
      costs: taken.map(({ before, after }) => [before, after]),
      before: scoreOf(live, cases, results, "holdout"),
      after: scoreOf(stack, cases, results, "holdout"),
      cost: { ...costsOf(taken, measure), margin, cheaper, noWorse },
      ...errorsIn(seen.length - taken.length, prone),
    },
  };
}

/** Passes when, at the pace that train shows, a holdout of this size would bear out both claims. */
export function costRehearsalStep(
  terms: TestTerms,
  { margin, measure }: CostTerms,
  { train, holdout }: Record<"train" | "holdout", Case[]>,
  results: Measured,
): Step<Rehearsed> {
  const repeats = repeatNumbers.reference(terms.repeats);
  const [live, stack] = [
    { tree: terms.liveTree, repeats },
    { tree: terms.stackTree, repeats },
  ];
  const missing = missingStep(
    [live, stack].flatMap(({ tree }) => trialsOf(tree, train, repeats)),
    results,
  );
  if (missing) return missing;
  const pairs = pairsOf(unitsOf(train), stack, live, measure, results);
  const expected = (values: number[]) => evidenceAfter(values, unitsOf(holdout).length);
  const cheaper = expected(pairs.map((pair) => savingOf(pair)));
  const noWorse = expected(pairs.map(({ d }) => shifted(d, margin)));
  const cost = { ...costsOf(pairs, measure), margin, cheaper, noWorse };
  const evidence = Math.min(cheaper, noWorse);
  return {
    verdict: {
      passed: evidence >= 1 / terms.alpha && isCheaper(cost),
      evidence,
      alpha: terms.alpha,
      before: scoreOf(live, train, results, "train"),
      after: scoreOf(stack, train, results, "train"),
      cost,
    },
  };
}
