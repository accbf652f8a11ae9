import { shortfall } from "../core/budget.ts";
import { InputError } from "../core/errors.ts";
import { forecast } from "../core/forecast.ts";
import type { LedgerEvent } from "../core/ledger.ts";
import { inheritedNoise, noiseOf } from "../core/noise.ts";
import { referenceFor, trainSide } from "../core/reference.ts";
import { unfinishedTest } from "../core/snapshot.ts";
import { cycleOf, stackTree } from "../core/state.ts";
import { caseScore, scoreOf } from "../core/stats.ts";
import { missingStep, repeatNumbers, trialsOf } from "../core/trial.ts";
import { inSplit } from "../core/units.ts";
import type { CycleContext, Turn } from "./cycle-context.ts";
import { syncFolder } from "./sync.ts";

/** Enough trials to know what one costs, before the rest of the budget is committed. */
const PILOT = 8;

/** Takes in hand edits and fixes the cycle's base. Says whether the cycle looks for patches or only runs the gate. */
export async function sync({
  project,
  store,
  snapshot,
  cycle,
  decide,
  doing,
}: CycleContext): Promise<{ search: boolean }> {
  const { kind } = cycle.request;
  if (!cycle.base) {
    await doing("reading the harness");
    const synced = await syncFolder(project, snapshot);
    await store.trials.reopenIfAllCrashed(snapshot.context, stackTree(synced), repeatNumbers.screen(0));
  }
  const state = await decide("base", (now) => [
    { type: "cycle-based", cycle: cycle.id, resumesTest: kind === "run" && Boolean(unfinishedTest(now, snapshot)) },
  ]);
  // A workflow that starts from the top must not take up a search that was cut short: the gate may have the stack by now.
  const { resumesTest, cutShort } = cycleOf(state, cycle.id);
  return { search: kind !== "gate" && !resumesTest && !cutShort };
}

/**
 * The stack's own results on train, which it is mined on and which a patch has to beat. `trials` are those that it
 * needs on the units that are not left out.
 */
export async function referenceOf({ state, snapshot, config, results }: CycleContext, leftOut?: ReadonlySet<string>) {
  const [tree, train] = [stackTree(state), inSplit(snapshot.cases, "train")];
  const stored = await results(tree);
  const cases = train.filter(({ unit }) => !leftOut?.has(unit));
  const { repeats } = config.evals;
  // The race for cost has no second look at what differs, so the trials that won it cannot stand for the stack.
  if (config.gate.objective === "cost") {
    const side = { tree, repeats: repeatNumbers.reference(repeats) };
    return { side, train, cases, stored, screened: false, trials: trialsOf(tree, train, side.repeats) };
  }
  const { screened, trials } = referenceFor(tree, cases, repeats, stored);
  return { side: trainSide(tree, repeats), train, cases, stored, screened, trials };
}

export async function baseline(context: CycleContext): Promise<Turn> {
  const { store, state, snapshot, config, cycle, order, decide } = context;
  if (cycle.baseline) return { won: true };
  const { side, train, trials, stored, screened } = await referenceOf(context);
  const measured = await store.trials.average(snapshot.context);
  const unpaid = trials.filter((trial) => (stored(trial)?.scope ?? cycle.id) === cycle.id).length;
  const earlier = config.evals.repeats * train.length - unpaid;
  const { least, whole, gate } = forecast(snapshot, cycle.request.kind, earlier, measured);

  const piloting = !trials.some(stored) && !measured && (config.budget.usd ?? config.budget.time) !== undefined;
  const missing = missingStep(piloting ? trials.slice(0, PILOT) : trials, stored);
  if (missing) {
    const problem = shortfall(config.budget, least, whole);
    if (problem) throw new InputError(problem);
    // The pilot stays small, since the budget may not cover the rest.
    const rest = piloting ? [] : trials.filter((trial) => !stored(trial)).slice(missing.run.length);
    return order({ ...missing, total: trials.length, ahead: (count) => rest.slice(0, count) }, "proof", "baseline");
  }

  const failures = train.filter((each) => (caseScore(side, each, stored) ?? 1) < 1).length;
  const score = scoreOf(side, train, stored, "train");
  const noise = noiseOf(side.tree, train, stored) ?? (screened ? inheritedNoise(state) : undefined);
  const events: LedgerEvent[] = [
    { type: "baseline-scored", cycle: cycle.id, baseline: { score, failures, setAside: gate, noise } },
  ];
  const [first] = trials;
  if (first && !screened && trials.every((trial) => stored(trial)?.ending === "crashed")) {
    const note = `The harness crashed in every trial (${stored(first)?.reason}). \`ratchet validate\` shows more.`;
    events.push({ type: "noted", cycle: cycle.id, note });
  }
  await decide("baseline", () => events);
  return { won: true };
}
