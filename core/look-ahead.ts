import type { Results, TrialRef, Wanted } from "./trial.ts";

/** A race asks for at least this many trials at a time, which keeps so many slots busy by itself. */
const FILLED_BY_A_RACE = 20;

/** The `ahead` of a race that would next come to these units, from one of them on. */
export function aheadIn<Unit>(
  units: Unit[],
  from: number,
  trialsIn: (units: Unit[]) => TrialRef[],
  results: Results,
): (count: number) => TrialRef[] {
  return (count) =>
    trialsIn(units.slice(from, from + count))
      .filter((trial) => !results(trial))
      .slice(0, count);
}

/**
 * The trials that a step wants, those that it is certain to want next, and in the slots that these leave idle, the ones
 * that it may want. A race reads results in its own order and stops where it would have, so this changes how soon it has
 * a verdict, and not which. `room` is how many trials the budget still allows.
 */
export function fillSlots({ run, ahead, certain = 0 }: Wanted, slots: number, room: number): TrialRef[] {
  if (!ahead) return run;
  const needed = run.length + (run.length + certain <= room ? certain : 0);
  const idle = slots > FILLED_BY_A_RACE ? Math.min(Math.ceil(needed / slots) * slots, room) - needed : 0;
  // An even number, so that the two sides of a test stay next to each other.
  const more = needed - run.length + idle - (idle % 2);
  return more > 0 ? [...run, ...ahead(more, room)] : run;
}
