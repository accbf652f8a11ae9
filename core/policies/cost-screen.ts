import type { Case } from "../case.ts";
import { aheadIn } from "../look-ahead.ts";
import { passRepeats, type Screen, type ScreenVerdict } from "../screen.ts";
import { mean, tStatistic } from "../stats.ts";
import { type Step, trialsOf } from "../trial.ts";
import { shuffledUnits, type Unit } from "../units.ts";
import { savingOf } from "./cost-evidence.ts";
import { type Costs, costsOf, isCheaper, type Measure, type Measured, type Pair, pairsOf } from "./measure.ts";

const BATCH = 20;
const DROP_FROM = 40;
const STAGE_ABOVE = 1.5;

/** A screen's verdict under either objective. */
export interface Screened extends ScreenVerdict {
  cost?: Costs;
  /** The model, the grader, the run settings or most cases have changed since. */
  outdated?: boolean;
}

/**
 * Races a patch against the stack for cost. It may give up half of the margin: a stack at the margin itself could never
 * be shown to lie within it.
 */
export function costScreenStep(screen: Screen, margin: number, measure: Measure, results: Measured): Step<Screened> {
  const seen = new Set<Case>();
  const pairs: Pair[] = [];
  const slack = () => pairs.map(({ d }) => d + margin / 2);
  const savings = () => pairs.map((pair) => savingOf(pair));

  function judge(stoppedEarly: boolean): Step<Screened> {
    const cost = costsOf(pairs, measure);
    const t = tStatistic(pairs.map(({ d }) => d));
    const singles = [...seen].map((each) => ({ key: each.id, cases: [each] }));
    const changes = pairsOf(singles, { tree: screen.tree, repeats: passRepeats }, screen.reference, measure, results);
    const idsWhere = (sign: number) => changes.filter(({ d }) => d * sign > 0).map(({ unit }) => unit.key);
    return {
      verdict: {
        staged: !stoppedEarly && isCheaper(cost) && tStatistic(savings()) > STAGE_ABOVE && mean(slack()) >= 0,
        stoppedEarly,
        pairs: pairs.length,
        gain: mean(pairs.map(({ d }) => d)),
        t: Number.isFinite(t) ? t : null,
        cases: seen.size,
        fixed: idsWhere(1),
        broken: idsWhere(-1),
        cost,
      },
    };
  }

  let done = 0;
  for (const repeat of passRepeats) {
    const units = shuffledUnits(screen.cases, `${screen.seed}:${repeat}`);
    const size = Math.max(BATCH, Math.ceil(units.length / 25));
    const trialsIn = (some: Unit[]) => some.flatMap((unit) => trialsOf(screen.tree, unit.cases, [repeat]));
    for (let from = 0; from < units.length; from += size) {
      if (pairs.length >= DROP_FROM && (mean(savings()) <= 0 || tStatistic(slack()) < -2)) return judge(true);
      const batch = units.slice(from, from + size);
      const cases = batch.flatMap((unit) => unit.cases);
      const run = trialsIn(batch).filter((trial) => !results(trial));
      done += cases.length - run.length;
      const ahead = aheadIn(units, from + size, trialsIn, results);
      if (run.length) return { run, done, total: passRepeats.length * screen.cases.length, ahead };
      for (const each of cases) seen.add(each);
      pairs.push(...pairsOf(batch, { tree: screen.tree, repeats: [repeat] }, screen.reference, measure, results));
    }
  }
  return judge(false);
}
