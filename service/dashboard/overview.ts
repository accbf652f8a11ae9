import { existsSync } from "node:fs";
import { recallConfig } from "../../adapters/config/recall.ts";
import { PERIODS } from "../../core/allowance.ts";
import type { Config } from "../../core/config.ts";
import { WORN_AT } from "../../core/error-budget.ts";
import { runningCanary } from "../../core/production/canary.ts";
import { latestCycle, patchOf } from "../../core/state.ts";
import { periodSpend } from "../allowance.ts";
import { triggerView } from "../canary/trigger-view.ts";
import { showCanaries } from "../canary/view.ts";
import { webhookProblem } from "../follow-up/notices.ts";
import { previewConfigured } from "../schedule/configured.ts";
import { scheduleView } from "../schedule/view.ts";
import { settingsOf } from "../settings.ts";
import { patchView, versionView } from "../views.ts";
import type { Board } from "./board.ts";
import { cycleRow, runningOf } from "./cycles.ts";
import { canaryDecisions, cycleDecisions } from "./decisions.ts";
import type { OverviewPage } from "./pages.ts";
import { ROWS_A_PAGE } from "./paging.ts";
import { measure, settingsIn } from "./standing.ts";
import { timelineOf } from "./timeline.ts";

const VERSIONS_SHOWN = 20;
const REPORTS_SHOWN = 5;
const LINES_SHOWN = 6;
const SEALED_NOTE =
  "These come from the sealed split. A choice that rests on them makes the next sealed report read high.";
const LABELS = { perDay: "Today", perMonth: "This month" };

async function budgetsOf(board: Board, config: Partial<Config>): Promise<OverviewPage["budgets"]> {
  type Amounts = { usd: number; trials: number };
  const against = (spent: Amounts, limit: Partial<Amounts> = {}) => ({
    usd: { spent: spent.usd, limit: limit.usd ?? null },
    trials: { spent: spent.trials, limit: limit.trials ?? null },
  });
  const spent = await periodSpend(board.project, config);
  const periods = PERIODS.map((period) => ({
    ...{ period, label: LABELS[period] },
    ...against(spent[period], config.budget?.[period]),
  }));
  const cycle = latestCycle(board.state);
  if (!cycle) return periods;
  // A cycle is held to the budget that it began with.
  const amounts = against((await cycleRow(board, cycle)).spend, (await board.suite(cycle.snapshot)).config.budget);
  return [{ period: "cycle", label: `${cycle.end ? "Last" : "Running"} cycle, ${cycle.id}`, ...amounts }, ...periods];
}

function nextOf({ project, state, index }: Board, running: { host: boolean } | null): OverviewPage["next"] {
  const waiting = index.patchesWithStatus("awaiting-approval").at(-1);
  const { live } = state;
  if (!live && !existsSync(project.configFile)) {
    const text = "This folder has no config. Imported traces need none: see Traces. To improve the agent, write one.";
    return { text, command: "ratchet init" };
  }
  if (!live)
    return { text: "Nothing has run yet. Score the harness as it is, which makes v1.", command: "ratchet eval" };
  if (waiting) return { text: `${waiting.id} passed the gate and waits for your decision.`, command: null };
  if (running) return running.host ? null : { text: "A cycle is open, and no host runs it.", command: "ratchet run" };
  if (state.cycles.size === 0) return { text: "Run a cycle to look for a better harness.", command: "ratchet run" };
  if (runningCanary(state) || index.delivered() === live || state.deployed === live.name) return null;
  return { text: `${live.name} is live, and the harness folder does not hold it yet.`, command: "ratchet apply" };
}

async function warningsOf({ project, state }: Board, schedule: OverviewPage["schedule"]): Promise<string[]> {
  return [
    state.errorBudget.spent > WORN_AT && "The holdout has been tested so often that it is worn. Add fresh cases.",
    schedule && !schedule.paused && !schedule.served && "The schedule fires only while `ratchet serve` runs.",
    schedule?.skipped && `The last scheduled run was skipped. ${schedule.skipped.reason}`,
    ...state.deliveries.map(({ result }) => result && !result.ok && result.detail),
    await webhookProblem(project),
  ].flatMap((warning) => warning || []);
}

function sealedOf({ state }: Board): OverviewPage["sealed"] {
  const reports = state.sealedReports
    .slice(-REPORTS_SHOWN)
    .map(({ version, against, replay, at, earlierOpenings, comparison: { before, after, gain, interval } }) => ({
      ...{ version, against, before, after, gain, interval, replay, at },
      earlierOpenings: earlierOpenings.length,
    }));
  return reports.length ? { note: SEALED_NOTE, reports: reports.reverse() } : null;
}

export async function overviewPage(board: Board): Promise<OverviewPage> {
  const { project, state, index, frame } = board;
  const newest = index.versions().slice(0, VERSIONS_SHOWN);
  // After a long way back, the live version is older than all of those.
  const older = state.live && !newest.includes(state.live) ? [state.live] : [];
  const measured = await measure(board, [...older, ...newest.reverse()]);
  const reading = recallConfig(project);
  const config = await settingsOf(project, reading);
  const schedule = await scheduleView(project, await previewConfigured(project, reading));
  const running = await runningOf(board);
  const told = running ? (await timelineOf(board, running.cycle)).flatMap(({ lines }) => lines) : [];
  const last = index.cycles().find(({ end }) => end);
  const waiting = index.patchesWithStatus("proposed");
  return {
    frame,
    next: nextOf(board, running),
    live: state.live ? versionView(state, state.live) : null,
    delivered: index.delivered()?.name ?? null,
    deployed: state.deployed ?? null,
    scores: measured.map(({ standing }) => standing),
    versions: state.versions.size,
    ...settingsIn(measured),
    awaitingApproval: index.patchesWithStatus("awaiting-approval").map(patchView).reverse(),
    staged: state.stack.map(({ patch }) => patchView(patchOf(state, patch))),
    waiting: waiting.slice(-ROWS_A_PAGE).map(patchView).reverse(),
    waitingCount: waiting.length,
    budgets: await budgetsOf(board, config),
    spentUsd: await board.store.spend.totalUsd(),
    schedule,
    running: running && { ...running, lines: told.slice(-LINES_SHOWN) },
    ...(await showCanaries(project, state)),
    canaryDecisions: canaryDecisions(board),
    trigger: await triggerView(project, state, config.trigger),
    lastCycle: last ? await cycleRow(board, last) : null,
    warnings: await warningsOf(board, schedule),
    decisions: cycleDecisions(board, schedule),
    sealed: sealedOf(board),
  };
}
