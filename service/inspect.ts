import type { Project } from "../adapters/project.ts";
import { WORN_AT } from "../core/error-budget.ts";
import type { Patch } from "../core/records.ts";
import { deliveredOf, latestCycle, openCycle, patchOf } from "../core/state.ts";
import { hostIsRunning } from "./host/attach.ts";
import { progressOf } from "./observer.ts";
import { cycleView, patchView, versionView } from "./views.ts";

export async function status(project: Project) {
  const { store } = project;
  const state = await store.ledger.state();
  const open = openCycle(state);
  const latest = latestCycle(state);
  return {
    live: state.live?.name ?? null,
    version: state.live ? versionView(state, state.live) : null,
    /** The version that the harness folder held at the last sync or `apply`. */
    delivered: deliveredOf(state)?.name ?? null,
    staged: state.stack.map(({ patch }) => patchView(patchOf(state, patch))),
    waiting: [...state.patches.values()].filter((patch) => patch.status === "proposed").map(patchView),
    running: open ? { cycle: open.id, host: hostIsRunning(project), ...(await progressOf(project, open.id)) } : null,
    lastCycle: latest?.end ? await cycleView(project, state, latest) : null,
    spentUsd: await store.spend.totalUsd(),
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
