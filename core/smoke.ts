import type { Screen } from "./screen.ts";
import { type Results, repeatNumbers, type Step, trialsOf } from "./trial.ts";
import { shuffledUnits } from "./units.ts";

const TRIES = 3;

export type SmokeVerdict = { runs: true } | { runs: false; outage: boolean; reason: string };

/**
 * Whether a patch runs at all, on up to three cases that the stack answers. These are the screen's own first trials,
 * so a sound patch pays nothing for them. When they end in errors, a trial of the stack tells an outage from a patch
 * that causes them.
 */
export function smokeStep(screen: Screen, controlRepeat: number, results: Results): Step<SmokeVerdict> {
  const repeat = repeatNumbers.screen(0);
  const cases = shuffledUnits(screen.cases, `${screen.seed}:${repeat}`)
    .flatMap((unit) => unit.cases)
    .filter((each) =>
      trialsOf(screen.reference.tree, [each], screen.reference.repeats).every((t) => results(t)?.ending === "answered"),
    )
    .slice(0, TRIES);

  let last: ReturnType<Results>;
  for (const [done, trial] of trialsOf(screen.tree, cases, [repeat]).entries()) {
    last = results(trial);
    if (!last) return { run: [trial], done, total: done + 1 };
    if (last.ending === "answered") return { verdict: { runs: true } };
  }
  const [control] = trialsOf(screen.reference.tree, cases, [controlRepeat]);
  if (!last || !control) return { verdict: { runs: true } };
  if (last.score !== null) return { verdict: { runs: false, outage: false, reason: last.reason } };
  const result = results(control);
  if (!result) return { run: [control], done: cases.length, total: cases.length + 1 };
  return { verdict: { runs: false, outage: result.score === null, reason: last.reason } };
}
