import { changeModel } from "./change.ts";
import { aheadIn } from "./look-ahead.ts";
import { isDeterministic } from "./noise.ts";
import type { Past } from "./past.ts";
import { MOST_PASSES, screenRepeats } from "./reference.ts";
import { type Known, planScreen, type Screen } from "./screen-plan.ts";
import {
  addRun,
  type Compared,
  leadOf,
  PLAUSIBLE,
  type ScreenVerdict,
  standing,
  uncompared,
  verdictOf,
} from "./screen-verdict.ts";
import { type Results, repeatNumbers, type Step, type TrialRef, type Wanted } from "./trial.ts";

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
const isPlausible = ({ chance }: Compared) => chance >= PLAUSIBLE;

/**
 * Races a patch against the stack: results so far in, the next batch or a verdict out. A patch can gain only where the
 * stack fails, so those cases come first, and only a patch that gains there pays for the rest. A case is run again only
 * while it is in doubt whether the patch changed it.
 */
export function screenStep(screen: Screen, results: Results, plan = planScreen(screen, results)): Step<ScreenVerdict> {
  const model = changeModel(plan.past.noise);
  const size = Math.max(BATCH, Math.ceil(screen.cases.length / 25));
  const passes = passesFor(plan.past);
  const seen: Compared[][] = [];
  let [done, reruns] = [0, 0];

  const trialOf = ({ each, runs }: Compared) => ({
    tree: screen.tree,
    case: each.hash,
    repeat: repeatNumbers.screen(runs),
  });
  const firstRuns = (units: Known[][]) => units.flat().map((entry) => trialOf(uncompared(entry)));
  const missing = (trials: TrialRef[]) => trials.filter((trial) => !results(trial));
  /** Trials of a later pass may go unread, so they must not take the place of any that this screen could still need. */
  const ifAffordable = (later: (count: number) => TrialRef[]) => (count: number, room: number) =>
    room >= passes * screen.cases.length - done ? later(count) : [];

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
    const nextPart = aheadIn(plan.parts[index + 1] ?? [], 0, firstRuns, results);
    const secondRuns = () => missing(seen.slice(from).flat().filter(isPlausible).map(trialOf));
    const afterFirstRuns = ifAffordable(passes > 1 ? secondRuns : nextPart);

    for (let at = 0; at < part.length; at += size) {
      const halfway = index === 0 && at >= part.length / 2 && part.length >= 2 * BATCH;
      const bar = halfway ? 0 : index > 0 ? HOPELESS : 2 * HOPELESS;
      if (at > 0 && standing(seen) < bar) return { verdict: verdictOf(seen, false, true) };
      const batch = part.slice(at, at + size).map((unit) => unit.map(uncompared));
      const wanted = runOnce(batch.flat());
      if (wanted) {
        const next = at + size;
        const rest = aheadIn(part, next, firstRuns, results);
        const ahead = (count: number, room: number) =>
          [...rest(count), ...(next + count > part.length ? afterFirstRuns(count, room) : [])].slice(0, count);
        // No bar is above 0, so the race goes on for as many batches as its lead covers.
        const safe = part.slice(next, next + size * Math.floor(leadOf(seen) / size));
        return { ...wanted, ahead, certain: missing(firstRuns(safe)).length };
      }
      seen.push(...batch);
    }

    let doubtful = seen.slice(from).flat();
    for (let pass = 1; pass < passes && standing(seen) >= HOPELESS; pass++) {
      doubtful = doubtful.filter((entry) => isPlausible(entry) && (pass === 1 || entry.chance <= SURE));
      reruns += doubtful.length;
      const wanted = runOnce(doubtful);
      if (wanted) return standing(seen) > STAGE_ABOVE ? { ...wanted, ahead: ifAffordable(nextPart) } : wanted;
    }
    if (standing(seen) <= STAGE_ABOVE) return { verdict: verdictOf(seen, false, index < plan.parts.length - 1) };
  }
  return { verdict: verdictOf(seen, seen.length > 0, false) };
}
