import { NotFoundError } from "../../core/errors.ts";
import { clip } from "../../core/format.ts";
import { prunedNote, WHY_GONE } from "../../core/pruned.ts";
import { latestCycle } from "../../core/state.ts";
import { NO_USAGE } from "../../core/trace.ts";
import { shownConduct } from "../../core/traces/of-trial.ts";
import type { Conduct } from "../../core/traces/steps.ts";
import { usageOf } from "../../core/traces/turns.ts";
import type { Board } from "./board.ts";
import { HOLDOUT_NOTE } from "./gate.ts";
import { type ComparePage, type Paging, STEPS_A_PAGE, type TracePage, type TraceView } from "./pages.ts";
import { offsetOf, pagingOf, rowsOf } from "./paging.ts";
import { firstDifference, stepView } from "./steps.ts";

type Found = Omit<TraceView, "steps" | "paging" | "toolCalls" | "cutOff"> & Conduct & { case?: string };

const LONGEST_TEXT = 4000;

async function findTrial(board: Board, id: string): Promise<Found | undefined> {
  const { store, state, index } = board;
  const stored = await store.trials.get(id);
  if (!stored) return undefined;
  const { trial, trace } = stored;
  const cycle = state.cycles.get(trial.scope);
  const snapshot = (cycle ?? latestCycle(state))?.snapshot;
  const suite = snapshot ? await board.suite(snapshot) : undefined;
  const known = suite?.byHash.get(trial.case);
  // A case may have moved to train since it ran.
  const split = known?.split ?? trial.split;
  if (split === "sealed")
    throw new NotFoundError(
      `${id} is a trial of a sealed case, and no page shows one: the final report rests on them.`,
    );
  const conduct = shownConduct(trace, trial.ending);
  const version = index.versionsWithTree(trial.tree)[0]?.name ?? null;
  return {
    ...{ id, split, version, kind: "trial", title: trial.caseId, case: trial.case, ...conduct },
    ...{ status: trial.status, score: trial.score, usage: trial.usage, ms: trial.ms },
    patch: index.patchesWithTree(trial.tree)[0]?.id ?? null,
    cycle: cycle?.id ?? null,
    reason: clip(trial.reason, LONGEST_TEXT) || null,
    expected: known?.expected === undefined ? null : clip(known.expected, LONGEST_TEXT),
    pruned: trace.pruned && prunedNote(trace.pruned.on),
    replay: cycle?.replay ?? (suite?.context === trial.context && suite.replay),
  };
}

async function findImported({ store }: Board, id: string): Promise<Found | undefined> {
  const trace = await store.imported.get(id);
  if (!trace) return undefined;
  const { steps, cutOff, signals, outcome } = trace;
  const timed = steps.flatMap(({ at, ms = 0 }) => (at === undefined ? [] : [{ at, end: at + ms }]));
  return {
    ...{ id: trace.id, kind: "imported", title: trace.source, steps, cutOff, signals },
    ...{ split: null, patch: null, cycle: null, expected: null, replay: false },
    version: trace.version ?? null,
    status: outcome?.status ?? null,
    score: outcome?.score ?? null,
    reason: outcome ? clip(outcome.reason, LONGEST_TEXT) : null,
    usage: usageOf(trace) ?? NO_USAGE,
    ms: timed[0] ? timed.reduce((last, { end }) => Math.max(last, end), 0) - timed[0].at : null,
  };
}

async function find(board: Board, ref: string): Promise<Found> {
  const id = ref.toLowerCase();
  const found = await (id.startsWith("t") ? findTrial : findImported)(board, id);
  if (found) return found;
  const why = id.startsWith("i") ? WHY_GONE : "A trial's id begins with t, and an imported trace's with i.";
  throw new NotFoundError(`There is no trace ${JSON.stringify(ref)}. ${why}`);
}

function viewOf({ steps, cutOff, case: _case, ...found }: Found, shown: Paging, whole?: number): TraceView {
  const first = offsetOf(shown) + 1;
  return {
    ...found,
    cutOff: cutOff ?? null,
    toolCalls: steps.filter(({ kind }) => kind === "tool").length,
    steps: rowsOf(steps, shown).map((step, at) => stepView(step, first + at, found.signals, first + at === whole)),
    paging: pagingOf(steps.length, shown.page, STEPS_A_PAGE),
  };
}

const noteFor = (...traces: Found[]) => (traces.some(({ split }) => split === "holdout") ? HOLDOUT_NOTE : null);

export async function tracePage(
  board: Board,
  id: string,
  query: { page?: number; whole?: number },
): Promise<TracePage> {
  const found = await find(board, id);
  const paging = pagingOf(found.steps.length, query.page, STEPS_A_PAGE);
  return { frame: board.frame, trace: viewOf(found, paging, query.whole), holdout: noteFor(found) };
}

export async function comparePage(
  board: Board,
  query: { before: string; after: string; page?: number },
): Promise<ComparePage> {
  const [before, after] = [await find(board, query.before), await find(board, query.after)];
  const paging = pagingOf(Math.max(before.steps.length, after.steps.length), query.page, STEPS_A_PAGE);
  return {
    frame: board.frame,
    before: viewOf(before, paging),
    after: viewOf(after, paging),
    sameCase: before.case !== undefined && before.case === after.case,
    firstDifference: firstDifference(before.steps, after.steps),
    paging,
    holdout: noteFor(before, after),
  };
}
