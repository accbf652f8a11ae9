import { debit, FULL_BUDGET } from "./error-budget.ts";
import { copyOf } from "./fold/copy.ts";
import { afterReview, awaitApproval, lapse, makeVersion, outdate, replaceLive, touch, unstage } from "./fold/live.ts";
import { applyMeasures, noMeasures } from "./fold/measures.ts";
import { applyMining, noMining } from "./fold/mining.ts";
import { applyProposing } from "./fold/proposing.ts";
import { applyRollout, noRollouts } from "./fold/rollout.ts";
import { applyService } from "./fold/service.ts";
import type { LedgerEntry, LedgerEvent } from "./ledger.ts";
import { isCertifying } from "./policies/terms.ts";
import { cycleOf, liveOf, type State, testOf, triedSomething, versionOf } from "./state.ts";

/** Derives a project's state from its ledger. */
export function fold(entries: readonly LedgerEntry[]): State {
  const state: State = {
    revision: 0,
    versions: new Map(),
    liveMoves: 0,
    pullRequests: [],
    approvals: [],
    deliveries: [],
    wokeAfter: 0,
    cancelledAt: 0,
    patches: new Map(),
    stack: [],
    stackAge: { cycles: 0, failedTests: 0 },
    cycles: new Map(),
    ...noMining(),
    ...noMeasures(),
    ...noRollouts(),
    tests: [],
    errorBudget: FULL_BUDGET,
  };
  for (const entry of entries) applyEntry(state, entry);
  return state;
}

/** The state after some more entries. The one that is given stays as it is. */
export function foldOn(before: State, entries: readonly LedgerEntry[]): State {
  const state = copyOf(before);
  for (const entry of entries) applyEntry(state, entry);
  return state;
}

/** Changes the state in place. An event that changes a new kind of record in place needs a line in `copyOf`. */
export function applyEntry(state: State, { revision, events, at }: LedgerEntry): void {
  state.revision = revision;
  for (const event of events) {
    apply(state, event, at);
    applyRollout(state, event, at);
  }
  if (state.stack.length === 0) state.stackAge = { cycles: 0, failedTests: 0 };
}

function apply(state: State, event: LedgerEvent, at: string): void {
  switch (event.type) {
    case "version-made":
      makeVersion(state, { ...event.version, at });
      break;
    case "folder-synced":
      Object.assign(state, { folder: event.folder, applying: undefined });
      break;
    case "apply-begun":
      state.applying = versionOf(state, event.version).tree;
      break;
    case "cancel-asked":
      state.cancelledAt = state.revision;
      break;
    case "rolled-back":
      replaceLive(state, versionOf(state, event.to), event.message);
      break;
    case "approval-wanted":
      awaitApproval(state, { cycle: event.cycle, test: event.test, at });
      break;
    case "approval-lapsed":
      lapse(
        state,
        state.approvals.filter(({ test }) => test === event.test),
        () => event.reason,
      );
      break;
    case "cycle-started":
      state.skipped = undefined;
      state.cycles.set(event.cycle.id, {
        ...event.cycle,
        startedAt: at,
        proposals: 0,
        patches: [],
        notes: [],
        reported: false,
      });
      break;
    case "cycle-based":
      Object.assign(cycleOf(state, event.cycle), {
        base: { version: liveOf(state).name, moves: state.liveMoves },
        resumesTest: event.resumesTest,
      });
      break;
    case "baseline-scored":
      cycleOf(state, event.cycle).baseline = event.baseline;
      break;
    case "noted":
      cycleOf(state, event.cycle).notes.push(event.note);
      break;
    case "patch-checked":
      touch(state, event.cycle, event.patch).candidate = event.candidate;
      break;
    case "patch-rejected": {
      const patch = touch(state, event.cycle, event.patch);
      Object.assign(patch, event.rejection, { status: "rejected", screen: event.screen ?? patch.screen });
      if (event.rejection.stage === "review") afterReview(state, event.patch);
      state.stack = state.stack.filter((layer) => layer.patch !== event.patch);
      break;
    }
    case "patch-staged":
      Object.assign(touch(state, event.cycle, event.patch), {
        status: "staged",
        screen: event.screen,
        lapsed: undefined,
      });
      if (state.stack.length === 0) state.stackSnapshot = cycleOf(state, event.cycle).snapshot;
      state.stack = [...state.stack, { patch: event.patch, tree: event.tree }];
      break;
    case "stack-rebased":
      state.stack = event.stack;
      break;
    case "stack-vetoed":
      cycleOf(state, event.cycle).veto = event.reason;
      break;
    case "stack-outdated":
      outdate(state, cycleOf(state, event.cycle));
      break;
    case "stack-unstaged":
      unstage(state);
      break;
    case "search-cut-short":
      cycleOf(state, event.cycle).cutShort = event.reason;
      break;
    case "stack-rehearsed":
      cycleOf(state, event.cycle).rehearsal = event.rehearsal;
      if (!event.rehearsal.passed) state.turnedDown = event.matchup;
      break;
    case "test-opened":
      state.tests.push({ ...event.test });
      cycleOf(state, event.test.cycle).test = event.test.number;
      if (!isCertifying(event.test)) break;
      state.errorBudget = debit(event.renewedHoldout ? FULL_BUDGET : state.errorBudget, event.test.alpha);
      state.budgetHoldout = event.renewedHoldout ?? state.budgetHoldout;
      break;
    case "test-closed": {
      const test = testOf(state, event.test);
      test.verdict = event.verdict;
      cycleOf(state, event.cycle).test = event.test;
      if (event.verdict.passed) break;
      state.stackAge.failedTests += 1;
      state.turnedDown = test.matchup;
      break;
    }
    case "cycle-ended": {
      const cycle = cycleOf(state, event.cycle);
      cycle.end = { ...event.end, at };
      if (event.end.outcome === "inconclusive" && triedSomething(cycle)) state.stackAge.cycles += 1;
      break;
    }
    case "cycle-reported":
      cycleOf(state, event.cycle).reported = true;
      break;
    default:
      for (const applyOther of [applyMining, applyProposing, applyMeasures, applyService]) applyOther(state, event, at);
  }
}
