import { hashOf } from "./hash.ts";
import type { Cycle } from "./records.ts";
import type { Snapshot } from "./snapshot.ts";
import { patchOf, type State } from "./state.ts";

/** Changes when a cycle would have something new to learn from, or new means to do it with. `traces` is their revision. */
export function basisOf({ suite, config }: Snapshot, harnessTree: string, traces?: string): string {
  const { budget: _budget, schedule: _schedule, hooks: _hooks, pr: _pr, concurrency: _concurrency, ...rest } = config;
  const { canary: _canary, trigger: _trigger, gc: _gc, ...means } = rest;
  return hashOf([suite, means, harnessTree, ...(traces ? [traces] : [])]);
}

function wasFruitless(state: State, { end, patches }: Cycle): boolean {
  if (patches.some((id) => patchOf(state, id).screen?.staged) && end?.outcome !== "no-improvement") return false;
  // A cycle that the budget stopped before any verdict leaves trials for the next to build on.
  if (end?.outcome === "budget-exhausted") return patches.some((id) => patchOf(state, id).status === "rejected");
  return ["no-improvement", "nothing-to-fix", "inconclusive"].includes(end?.outcome ?? "");
}

/** Why another scheduled cycle is not worth its cost, if it is not. A cycle that failed or was cancelled says nothing. */
export function whyRest(state: State, basis: string, after: number): string | undefined {
  const last = [...state.cycles.values()]
    .slice(state.wokeAfter)
    .filter(({ request, end }) => request.kind === "run" && end?.outcome !== "failed" && end?.outcome !== "cancelled")
    .slice(-after);
  if (last.length < after || !last.every((cycle) => cycle.basis === basis && wasFruitless(state, cycle)))
    return undefined;
  const which =
    after === 1 ? `The last cycle (${last[0]?.id})` : `The last ${after} cycles (${last[0]?.id} to ${last.at(-1)?.id})`;
  return (
    `${which} found nothing that helps, and the cases, the config, the harness and the traces have not changed since. ` +
    "Nothing more is spent until one of them changes, or until `ratchet schedule resume`."
  );
}
