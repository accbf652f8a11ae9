import type { Case } from "./case.ts";
import { difference, mean, type Side, tStatistic } from "./stats.ts";
import { type Results, repeatNumbers, type Step, type TrialRef, trialsOf } from "./trial.ts";
import { shuffledUnits } from "./units.ts";

const BATCH = 20;
const PASSES = 2;
const DROP_FROM = 40;
const STAGE_ABOVE = 0.8;

export interface Screen {
  /** The stack with the patch on top. */
  tree: string;
  reference: Side;
  /** Train, less the cases that the proposer was shown. */
  cases: Case[];
  seed: string;
}

export interface ScreenVerdict {
  staged: boolean;
  stoppedEarly: boolean;
  /** The number of paired differences, their mean and their t-statistic, which is null with no variance. */
  pairs: number;
  gain: number;
  t: number | null;
  /** Of the train cases that it ran, the ids of those that scored higher and lower than on the stack. */
  cases: number;
  fixed: string[];
  broken: string[];
}

export const passRepeats = Array.from({ length: PASSES }, (_, pass) => repeatNumbers.screen(pass));

/** Races a patch against the stack: results so far in, the next batch or a verdict out. */
export function screenStep(screen: Screen, results: Results): Step<ScreenVerdict> {
  const batches = passRepeats.flatMap((repeat) => {
    const units = shuffledUnits(screen.cases, `${screen.seed}:${repeat}`);
    return Array.from({ length: Math.ceil(units.length / BATCH) }, (_, index) => ({
      repeat,
      units: units.slice(index * BATCH, (index + 1) * BATCH),
    }));
  });
  const trialsIn = (batch: (typeof batches)[number]): TrialRef[] =>
    batch.units.flatMap((unit) => trialsOf(screen.tree, unit.cases, [batch.repeat]));
  const unitCount = batches.reduce((count, batch) => count + batch.units.length, 0) / PASSES;

  const differences: number[] = [];
  const seen = new Set<Case>();
  let done = 0;
  for (const [index, batch] of batches.entries()) {
    if (trialsIn(batch).some((trial) => !results(trial))) {
      // A large suite asks for several batches at once, which keeps a race to some fifty steps.
      const ahead = batches.slice(index, index + Math.ceil(batches.length / 50)).flatMap(trialsIn);
      const run = ahead.filter((trial) => !results(trial));
      return { run, done: done + ahead.length - run.length, total: PASSES * screen.cases.length };
    }
    done += trialsIn(batch).length;
    for (const unit of batch.units) {
      const d = difference(unit, { tree: screen.tree, repeats: [batch.repeat] }, screen.reference, results);
      if (d !== undefined) differences.push(d);
      for (const each of unit.cases) seen.add(each);
    }
    const n = differences.length;
    if (index < batches.length - 1 && n >= DROP_FROM && tStatistic(differences) < -0.7 + (0.5 * n) / unitCount) {
      return { verdict: judge(screen, differences, [...seen], results, true) };
    }
  }
  return { verdict: judge(screen, differences, [...seen], results, false) };
}

function judge(screen: Screen, differences: number[], seen: Case[], results: Results, early: boolean): ScreenVerdict {
  const t = tStatistic(differences);
  const change = (each: Case) =>
    difference(
      { key: each.unit, cases: [each] },
      { tree: screen.tree, repeats: passRepeats },
      screen.reference,
      results,
    );
  const idsWhere = (test: (d: number) => boolean) => seen.filter((each) => test(change(each) ?? 0)).map(({ id }) => id);
  return {
    staged: !early && t > STAGE_ABOVE,
    stoppedEarly: early,
    pairs: differences.length,
    gain: mean(differences),
    t: Number.isFinite(t) ? t : null,
    cases: seen.length,
    fixed: idsWhere((d) => d > 0),
    broken: idsWhere((d) => d < 0),
  };
}
