import type { ChangeModel, Tally } from "./change.ts";
import type { Known } from "./screen-plan.ts";
import { mean, sum } from "./stats.ts";

/** A change that is less likely than this is taken for luck. */
export const PLAUSIBLE = 0.15;
/** Keeps a single faint difference from looking like a unanimous result. */
const LEAST_SPREAD = 0.1;

export interface ScreenVerdict {
  staged: boolean;
  stoppedEarly: boolean;
  /** The number of units that were compared, and the mean gain on them from the cases in `fixed` and `broken`. */
  pairs: number;
  gain: number;
  /** The sum of the units' likely gains, over the root of the sum of their squares. Null when nothing changed. */
  t: number | null;
  /** Of the train cases that it ran, the ids of those that scored higher and lower than on the stack. */
  cases: number;
  fixed: string[];
  broken: string[];
}

/** A case on which the patch has been run. */
export interface Compared extends Known {
  runs: number;
  patch: Tally;
  /** The patch's mean less the stack's own. */
  difference: number;
  /** The chance that the patch changed the case, and the gain to expect of it. */
  chance: number;
  likely: number;
}

const meanOf = ({ sum, count }: Tally) => sum / count;

export const uncompared = ({ each, own, pooled }: Known): Compared => ({
  each,
  own,
  pooled,
  runs: 0,
  patch: { sum: 0, count: 0 },
  difference: 0,
  chance: 0,
  likely: 0,
});

/** Takes in one more trial of the patch. An error is never scored. */
export function addRun(entry: Compared, score: number | null, model: ChangeModel): void {
  const { own, pooled, patch } = entry;
  entry.runs += 1;
  if (score === null) return;
  patch.sum += score;
  patch.count += 1;
  if (own.count === 0) return;
  const difference = meanOf(patch) - meanOf(own);
  const rise = model.expected(patch) - model.expected(pooled);
  entry.difference = Math.abs(difference) < 1e-9 ? 0 : difference;
  // The past only tempers a difference from the stack itself, or a patch would be credited with an earlier one's fix.
  const agrees = entry.difference * rise > 0 && (meanOf(patch) - meanOf(pooled)) * rise > 0;
  entry.chance = agrees ? model.chance(pooled, patch) : 0;
  entry.likely = entry.chance * rise;
}

function gainOn(unit: Compared[]): number {
  let gain = 0;
  for (const { likely } of unit) gain += likely / unit.length;
  return gain;
}

/** So many further units cannot bring the standing below 0, since none loses more than 1. */
export const leadOf = (units: readonly Compared[][]) => Math.max(0, Math.ceil(sum(units.map(gainOn))) - 1);

/** About the square root of the number of units fixed, if none is broken, and near 0 if as many are broken. */
export function standing(units: readonly Compared[][]): number {
  let total = 0;
  let squares = LEAST_SPREAD ** 2;
  for (const unit of units) {
    const gain = gainOn(unit);
    total += gain;
    squares += gain * gain;
  }
  return total / Math.sqrt(squares);
}

export function verdictOf(units: Compared[][], staged: boolean, stoppedEarly: boolean): ScreenVerdict {
  const cases = units.flat();
  const paired = units
    .map((unit) => unit.filter(({ own, patch }) => own.count && patch.count))
    .filter((unit) => unit.length);
  const gainOf = (value: (entry: Compared) => number) => mean(paired.map((unit) => sum(unit.map(value)) / unit.length));

  // Flaky cases would fill the lists, so they name the changes that held up, unless those tell another story.
  const t = standing(units);
  const heldUp = ({ chance, difference }: Compared) => (chance >= PLAUSIBLE ? difference : 0);
  const shown = gainOf(heldUp) * t > 0 ? heldUp : ({ difference }: Compared) => difference;
  const idsWhere = (sign: number) => cases.filter((entry) => shown(entry) * sign > 0).map(({ each }) => each.id);
  const gain = gainOf(shown);
  return {
    staged,
    stoppedEarly,
    pairs: paired.length,
    gain: staged && gain <= 0 ? gainOf(({ likely }) => likely) : gain,
    t: t === 0 ? null : t,
    cases: cases.length,
    fixed: idsWhere(1),
    broken: idsWhere(-1),
  };
}
