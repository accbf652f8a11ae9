import type { Results, TrialRef, Wanted } from "./trial.ts";

/** A race asks for at least this many trials at a time, which keeps so many slots busy by itself. */
const FILLED_BY_A_RACE = 20;

/** The `ahead` of a race that would next come to these units, from one of them on. */
export function aheadIn<Unit>(
  units: Unit[],
  from: number,
  trialsIn: (units: Unit[]) => TrialRef[],
  results: Results,
): Required<Wanted>["ahead"] {
  return (count) =>
    trialsIn(units.slice(from, from + count))
      .filter((trial) => !results(trial))
      .slice(0, count);
}

/**
 * The trials that a step wants, and in the slots that those leave idle, the ones that it would want next. A race reads
 * results in its own order and stops where it would have, so this changes how soon it has a verdict, and not which.
 * `room` is how many trials the budget still allows.
 */
export function fillSlots({ run, ahead }: Wanted, slots: number, room: number): TrialRef[] {
  if (!ahead || slots <= FILLED_BY_A_RACE) return run;
  const idle = Math.min(Math.ceil(run.length / slots) * slots, room) - run.length;
  // An even number, so that the two sides of a test stay next to each other.
  return idle < 2 ? run : [...run, ...ahead(idle - (idle % 2))];
}
