import { changeModel } from "./change.ts";
import { aheadIn } from "./look-ahead.ts";
import { isDeterministic } from "./noise.ts";
import type { Past } from "./past.ts";
import { MOST_PASSES, screenRepeats } from "./reference.ts";
import { type Known, planScreen, type Screen } from "./screen-plan.ts";
import {
  addRun,
  type Compared,
  PLAUSIBLE,
  type ScreenVerdict,
  standing,
  uncompared,
  verdictOf,
} from "./screen-verdict.ts";
import { type Results, repeatNumbers, type Step, type Wanted } from "./trial.ts";

export type { Screen, ScreenVerdict };

const BATCH = 20;
const STAGE_ABOVE = 0.3;
const HOPELESS = -1;
/** A change that is this likely after two runs needs no third. */
const SURE = 0.9;

/** The repeats of a screen that runs every case twice. */
export const passRepeats = screenRepeats.slice(0, 2);

/** `evals.repeats: 1` says that repeats tell little, so a change is confirmed only once. */
const passesFor = ({ noise, repeats }: Past) => (isDeterministic(noise) ? 1 : repeats > 1 ? MOST_PASSES : 2);

/**
 * Races a patch against the stack: results so far in, the next batch or a verdict out. A patch can gain only where the
 * stack fails, so those cases come first, and only a patch that gains there pays for the rest. A case is run again only
 * while it is in doubt whether the patch changed it.
 */
export function screenStep(screen: Screen, results: Results, plan = planScreen(screen, results)): Step<ScreenVerdict> {
  const model = changeModel(plan.past.noise);
  const size = Math.max(BATCH, Math.ceil(screen.cases.length / 25));
  const seen: Compared[][] = [];
  let [done, reruns] = [0, 0];

  const trialOf = ({ each, runs }: Compared) => ({
    tree: screen.tree,
    case: each.hash,
    repeat: repeatNumbers.screen(runs),
  });
  const firstRuns = (units: Known[][]) => units.flat().map((entry) => trialOf(uncompared(entry)));

  /** Takes in the next run of each of these cases, or asks for those that are missing. */
  function runOnce(entries: Compared[]): Wanted | undefined {
    const trials = entries.map(trialOf);
    const found = trials.map((trial) => results(trial));
    const run = trials.filter((_, index) => !found[index]);
    done += trials.length - run.length;
    if (run.length) return { run, done, total: screen.cases.length + reruns };
    for (const [index, entry] of entries.entries()) addRun(entry, found[index]?.score ?? null, model);
    return undefined;
  }

  for (const [index, part] of plan.parts.entries()) {
    const from = seen.length;
    for (let at = 0; at < part.length; at += size) {
      const halfway = index === 0 && at >= part.length / 2 && part.length >= 2 * BATCH;
      const bar = halfway ? 0 : index > 0 ? HOPELESS : 2 * HOPELESS;
      if (at > 0 && standing(seen) < bar) return { verdict: verdictOf(seen, false, true) };
      const batch = part.slice(at, at + size).map((unit) => unit.map(uncompared));
      const wanted = runOnce(batch.flat());
      if (wanted) return { ...wanted, ahead: aheadIn(part, at + size, firstRuns, results) };
      seen.push(...batch);
    }

    let doubtful = seen.slice(from).flat();
    for (let pass = 1; pass < passesFor(plan.past) && standing(seen) >= HOPELESS; pass++) {
      doubtful = doubtful.filter(({ chance }) => chance >= PLAUSIBLE && (pass === 1 || chance <= SURE));
      reruns += doubtful.length;
      const wanted = runOnce(doubtful);
      if (wanted) return wanted;
    }
    if (standing(seen) <= STAGE_ABOVE) return { verdict: verdictOf(seen, false, index < plan.parts.length - 1) };
  }
  return { verdict: verdictOf(seen, seen.length > 0, false) };
}
