import { recallConfig } from "../adapters/config/recall.ts";
import type { Project } from "../adapters/project.ts";
import { PERIODS } from "../core/allowance.ts";
import { WORN_AT } from "../core/error-budget.ts";
import type { Patch } from "../core/records.ts";
import { deliveredOf, latestCycle, openCycle, patchOf, testOf } from "../core/state.ts";
import { periodSpend } from "./allowance.ts";
import { triggerView } from "./canary/trigger-view.ts";
import { showCanaries } from "./canary/view.ts";
import { editedFiles } from "./edited.ts";
import { webhookProblem } from "./follow-up/notices.ts";
import { hostIsRunning } from "./host/attach.ts";
import { progressOf } from "./observer.ts";
import { previewConfigured } from "./schedule/configured.ts";
import { scheduleView } from "./schedule/view.ts";
import { settingsOf } from "./settings.ts";
import { cycleView, deliveryView, patchView, versionView } from "./views.ts";

export async function status(project: Project) {
  const { store } = project;
  const state = await store.ledger.state();
  const open = openCycle(state);
  const latest = latestCycle(state);
  const config = recallConfig(project);
  const settings = await settingsOf(project, config);
  const spent = await periodSpend(project, settings);
  return {
    live: state.live?.name ?? null,
    version: state.live ? versionView(state, state.live) : null,
    /** The version that the harness folder held at the last sync or `apply`. */
    delivered: deliveredOf(state)?.name ?? null,
    edited: await editedFiles(project, state),
    /** The version that a hook last deployed. */
    deployed: state.deployed ?? null,
    deliveries: state.deliveries.map(deliveryView),
    pullRequest: state.pullRequests.findLast(({ version }) => version === state.live?.name) ?? null,
    awaitingApproval: state.approvals.flatMap(({ test }) =>
      testOf(state, test).patches.map((id) => patchView(patchOf(state, id))),
    ),
    staged: state.stack.map(({ patch }) => patchView(patchOf(state, patch))),
    waiting: [...state.patches.values()].filter((patch) => patch.status === "proposed").map(patchView),
    running: open
      ? { cycle: open.id, host: await hostIsRunning(project), ...(await progressOf(project, open.id)) }
      : null,
    lastCycle: latest?.end ? await cycleView(project, state, latest) : null,
    spentUsd: await store.spend.totalUsd(),
    /** What today and this month have cost, and their limits. */
    budgets: PERIODS.map((period) => ({ period, spent: spent[period], limit: settings.budget?.[period] ?? {} })),
    schedule: await scheduleView(project, await previewConfigured(project, config)),
    trigger: await triggerView(project, state, settings.trigger),
    ...(await showCanaries(project, state)),
    webhookProblem: await webhookProblem(project),
    holdout: {
      tests: state.tests.length,
      alphaSpent: state.errorBudget.spent,
      worn: state.errorBudget.spent > WORN_AT,
    },
  };
}

export type Status = Awaited<ReturnType<typeof status>>;

export async function listCycles(project: Project) {
  const state = await project.store.ledger.state();
  return Promise.all([...state.cycles.values()].map((cycle) => cycleView(project, state, cycle)));
}

export async function listPatches({ store }: Project, only?: Patch["status"]) {
  const { patches } = await store.ledger.state();
  return [...patches.values()].filter((patch) => !only || patch.status === only).map(patchView);
}

export async function listVersions({ store }: Project) {
  const state = await store.ledger.state();
  return [...state.versions.values()].map((version) => versionView(state, version));
}
