import { promptRoom, proposesGuided } from "../core/config/proposer.ts";
import { nextWaiting } from "../core/fold/proposing.ts";
import { clip, oneLine } from "../core/format.ts";
import type { LedgerEvent } from "../core/ledger.ts";
import { changeLines } from "../core/patch/changes.ts";
import { applyDiff, parseDiff, unifiedDiff } from "../core/patch/unified.ts";
import { isProse, mechanismNamed } from "../core/proposing/mechanisms.ts";
import { predictionOf } from "../core/proposing/reply.ts";
import type { Proposal } from "../core/records.ts";
import { liveOf, type State } from "../core/state.ts";
import { changedPaths, type Tree, treeHash } from "../core/tree.ts";
import type { CycleContext } from "./cycle-context.ts";
import { updateMirror } from "./mirror.ts";
import { briefFor, type Plan } from "./proposers/briefing.ts";
import { commandProposer } from "./proposers/command.ts";
import { guidedAttempt } from "./proposers/guided.ts";
import { modelProposer } from "./proposers/model.ts";
import { FIRST_REPAIR_SLOT, planPatch, planRepair } from "./proposers/plan.ts";
import type { Attempt, Task } from "./proposers/proposer.ts";

const LEAST_ROOM = 4000;

type Origin = Omit<Proposal, "id" | "cycle" | "base" | "tree" | "diff" | "lines">;
type Asked = { task: Task; made: Attempt; repair: Plan["repair"] };

async function proposalOf(
  { store, cycle }: CycleContext,
  state: State,
  base: Tree,
  tree: Tree,
  origin: Origin,
): Promise<Proposal> {
  return {
    ...origin,
    id: `p${state.patches.size + 1}`,
    cycle: cycle.id,
    title: clip(oneLine(origin.title), 120) || "Untitled",
    base: await store.blobs.putTree(base),
    tree: await store.blobs.putTree(tree),
    diff: await store.blobs.putText(unifiedDiff(base, tree)),
    lines: changeLines(base, tree),
  };
}

/** A person's diff is against the live version. One that does not apply is kept on record as it was sent. */
async function takeSubmission(context: CycleContext, request: { diff: string; title: string }): Promise<void> {
  const { store, cycle, config } = context;
  await context.decide("submission", async (state): Promise<LedgerEvent[]> => {
    const live = await store.blobs.getTree(liveOf(state).tree);
    const applied = applyDiff(live, parseDiff(await store.blobs.getText(request.diff), "the diff"), {
      prefix: config.harness.path,
    });
    const tree = "tree" in applied ? applied.tree : live;
    const patch = await proposalOf(context, state, live, tree, { title: request.title, source: "submit", shown: [] });
    if ("tree" in applied) return [{ type: "patch-proposed", patch }];
    const rejection = { stage: "check" as const, reason: applied.problem, private: true };
    return [
      { type: "patch-proposed", patch: { ...patch, diff: request.diff } },
      { type: "patch-rejected", cycle: cycle.id, patch: patch.id, rejection },
    ];
  });
}

/** Asks once. A prompt that the model's context does not take is made smaller, and edits that do not apply get their repair. */
async function attempt(context: CycleContext, plan: Plan, room = promptRoom(context.config.proposer)): Promise<Asked> {
  const task = await briefFor(context, plan, room);
  const { proposer } = context.config;
  const guided = proposesGuided(proposer) ? await guidedAttempt(context, task) : undefined;
  const made = guided ?? (await (proposer.command ? commandProposer : modelProposer)(context, task));
  if ("none" in made && made.tooLong && room / 2 >= LEAST_ROOM) return attempt(context, plan, room / 2);
  if (!("slip" in made) || plan.repair) return { task, made, repair: plan.repair };

  const { slip, files, mechanism } = made;
  const repair = { ...slip, files };
  const menu = mechanism ? [mechanism] : plan.menu;
  return attempt(context, { ...plan, menu, slot: FIRST_REPAIR_SLOT + plan.slot, shown: task.shown, repair }, room);
}

async function outcomeOf(context: CycleContext, state: State, plan: Plan, asked: Asked): Promise<LedgerEvent> {
  const { store, cycle, config } = context;
  const { task, made, repair } = asked;
  const original = state.patches.get(repair?.of ?? "");
  const weakness = plan.weakness?.id ?? original?.weakness;
  const noted = (what: string): LedgerEvent => {
    const subject = original ? `Asked to repair ${original.id}` : `On ${weakness}`;
    return { type: "noted", cycle: cycle.id, note: `${subject}, the proposer ${what}` };
  };
  if ("none" in made) return noted(made.none);
  if ("slip" in made) return noted(`gave a patch that does not apply, and has had its repair. ${made.slip.error}`);
  if (original && treeHash(made.tree) === original.tree) return noted("gave the same patch again.");

  const mechanism = mechanismNamed(original?.mechanism ?? made.said.mechanism);
  const changed = changedPaths(task.tree, made.tree);
  // A command need not name its mechanism.
  const likely = changed.every(isProse) ? "context" : (plan.weakness ?? original)?.component;
  const patch = await proposalOf(context, state, task.tree, made.tree, {
    title: made.said.title || `Edit ${changed.join(", ")}`,
    source: config.proposer.command ? "command" : "model",
    weakness,
    position: task.position,
    component: mechanism?.component ?? likely,
    mechanism: mechanism?.name,
    prediction: predictionOf(made.said, task.cases),
    repair: repair && { of: repair.of, error: clip(original?.reason ?? repair.error, 1000) },
    brief: made.brief && (await store.blobs.putJson(made.brief)),
    shown: task.shown,
  });
  return { type: "patch-proposed", patch };
}

/** Asks the proposer for a repair that is due, or else for the next patch. False when the cycle has had them all. */
async function askProposer(context: CycleContext): Promise<boolean> {
  const plan = (await planRepair(context)) ?? (await planPatch(context));
  if (!plan) return false;
  const [cycle, patch] = [context.cycle.id, plan.repair?.of];
  await context.doing(patch ? `repairing ${patch}` : `writing a patch for ${plan.weakness?.id}`);
  const asked = await attempt(context, plan);
  await context.decide(patch ? `repair:${patch}` : `proposal:${plan.position}`, async (now) => [
    patch
      ? { type: "repair-asked", cycle, patch }
      : { type: "proposer-asked", cycle, weakness: plan.weakness?.id, mechanism: plan.menu[0]?.name },
    await outcomeOf(context, now, plan, asked),
  ]);
  return true;
}

/**
 * The next patch to try: a submitted one, one that an earlier cycle left, or a new one. Patches are written one at a
 * time, so each is written against the stack as it now is, and with the verdicts on those before it.
 */
export async function propose(context: CycleContext): Promise<{ patch?: string; more: boolean }> {
  const { cycle, project, store } = context;
  const submitted = cycle.request.kind === "submit" ? cycle.request : undefined;
  let more = false;
  if (submitted) await takeSubmission(context, submitted);
  else if (!nextWaiting(context.state, cycle)) more = await askProposer(context);
  await updateMirror(project);
  const patch = nextWaiting(await store.ledger.state(), cycle);
  return { patch, more: more || patch !== undefined };
}
