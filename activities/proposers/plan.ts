import { isEditable } from "../../core/check/editable.ts";
import { proposesGuided } from "../../core/config/proposer.ts";
import { weaknessesOf, weaknessIn } from "../../core/fold/mining.ts";
import { asksIn } from "../../core/fold/proposing.ts";
import { MOVES } from "../../core/proposing/guided/moves.ts";
import { isProse, mechanismNamed } from "../../core/proposing/mechanisms.ts";
import { nextInQueue } from "../../core/proposing/queue.ts";
import { withoutInputs } from "../../core/proposing/record.ts";
import type { Patch } from "../../core/records.ts";
import { hasProposer } from "../../core/snapshot.ts";
import { patchOf, stackTree } from "../../core/state.ts";
import type { Trace } from "../../core/trace.ts";
import { changedPaths } from "../../core/tree.ts";
import { repeatNumbers, trialId, trialsOf } from "../../core/trial.ts";
import { inSplit } from "../../core/units.ts";
import type { CycleContext } from "../cycle-context.ts";
import type { Plan } from "./briefing.ts";

const TRIALS_SAMPLED = 5;
/** Above the position of any patch. */
export const FIRST_REPAIR_SLOT = 100;

/** Whether the agent takes more than one step, by a few of its train trials. With none to go by, it may. */
async function takesSteps({ store, snapshot, cycle, state }: CycleContext): Promise<boolean> {
  const tree = state.versions.get(cycle.base?.version ?? "")?.tree ?? stackTree(state);
  const traces: Trace[] = [];
  const sample = inSplit(snapshot.cases, "train").slice(0, TRIALS_SAMPLED);
  for (const trial of trialsOf(tree, sample, [0, repeatNumbers.screen(0)])) {
    const found = await store.trials.get(trialId(snapshot.context, trial));
    if (found) traces.push(found.trace);
  }
  return !traces.length || traces.some(({ calls }) => calls.length > 1 || calls.some(({ tools }) => tools?.length));
}

/** The next new patch to ask for. Undefined when the cycle has had all its patches. */
export async function planPatch(context: CycleContext): Promise<Plan | undefined> {
  const { store, state, cycle, config } = context;
  const weaknesses = weaknessesOf(state, cycle.id).filter(({ blame }) => blame === "harness");
  const position = cycle.proposals;
  const carriedOver = cycle.patches.filter((id) => patchOf(state, id).cycle !== cycle.id).length;
  if (weaknesses.length === 0 || position + carriedOver >= config.proposer.patches) return undefined;

  const paths = [...(await store.blobs.getTree(stackTree(state))).keys()];
  const code = paths.some((path) => isEditable(path, config.harness.editable) && !isProse(path));
  const steps = await takesSteps(context);
  const guided = proposesGuided(config.proposer) && config.gate.objective !== "cost";
  const prospects = {
    weaknesses,
    asks: asksIn(await store.ledger.entries(), state, cycle.id),
    patches: [...state.patches.values()],
    harness: { code, steps },
    first: guided && code && !steps ? Object.keys(MOVES) : [],
    objective: config.gate.objective,
  };
  // A command may have more patches in store than there are mechanisms.
  const next =
    nextInQueue(prospects) ?? (config.proposer.command ? nextInQueue({ ...prospects, asks: [] }) : undefined);
  return next && { ...next, position, slot: position, shown: cycle.mined?.shown ?? [] };
}

/** The rejection has only a little of what a crash printed. */
async function errorOf({ store, snapshot, results }: CycleContext, { candidate, reason = "" }: Patch) {
  const train = inSplit(snapshot.cases, "train");
  const trials = candidate ? trialsOf(candidate.tree, train, [repeatNumbers.screen(0)]) : [];
  const stored = await results(...(candidate ? [candidate.tree] : []));
  const crashed = trials.map(stored).find((trial) => trial?.ending && trial.ending !== "answered");
  const stderr = crashed && (await store.trials.get(crashed.id))?.trace.stderr.trim();
  return withoutInputs(stderr && !reason.includes(stderr) ? `${reason}\n\n${stderr}` : reason, train);
}

/** The repair that is due, if a patch of the proposer's has just slipped. A repair gets none of its own. */
export async function planRepair(context: CycleContext): Promise<Plan | undefined> {
  const { store, state, cycle, config } = context;
  const patches = cycle.patches.map((id) => patchOf(state, id));
  const patch = patches.find(
    ({ status, slip, repair, repairAsked, source, private: isPrivate }) =>
      status === "rejected" && slip && !isPrivate && !repair && !repairAsked && source !== "submit",
  );
  if (!patch || !hasProposer(config)) return undefined;
  const [base, tree] = [await store.blobs.getTree(patch.base), await store.blobs.getTree(patch.tree)];
  return {
    position: patch.position ?? 0,
    slot: 2 * FIRST_REPAIR_SLOT + patches.indexOf(patch),
    weakness: patch.cycle === cycle.id ? weaknessIn(state, cycle.id, patch.weakness) : undefined,
    menu: [mechanismNamed(patch.mechanism) ?? []].flat(),
    shown: patch.shown,
    repair: {
      of: patch.id,
      error: await errorOf(context, patch),
      attempt: await store.blobs.getText(patch.diff),
      files: changedPaths(base, tree),
    },
  };
}
