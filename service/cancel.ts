import { randomUUID } from "node:crypto";
import { endCycle } from "../activities/finish.ts";
import type { Project } from "../adapters/project.ts";
import { cycleOf, openCycle } from "../core/state.ts";
import { hostEnded } from "./host/attach.ts";

export async function markReported({ store }: Pick<Project, "store">, cycle: string): Promise<void> {
  await store.ledger.decide(`${cycle}:reported`, () => [{ type: "cycle-reported", cycle }]);
}

/** Ends a cycle in the ledger, which every step watches, so it works whether or not a host is up. */
export async function cancelCycle(project: Project, cycle: string): Promise<void> {
  const { request, patches } = cycleOf(await project.store.ledger.state(), cycle);
  const reason =
    request.kind === "submit" && patches.length === 0
      ? "It was stopped by a person before it had come to the patch, so submit that again. Finished trials are kept."
      : "It was stopped by a person. Finished trials and waiting patches are kept for the next cycle.";
  await endCycle(project.store, cycle, { outcome: "cancelled", reason });
}

export async function cancel(project: Project): Promise<{ cancelled: string | null }> {
  // This also reaches a `run --cycles N` that is between two cycles.
  const state = await project.store.ledger.decide(`cancel:${randomUUID()}`, ({ cycles }) =>
    cycles.size ? [{ type: "cancel-asked" }] : [],
  );
  const open = openCycle(state);
  if (!open) return { cancelled: null };
  await cancelCycle(project, open.id);
  await markReported(project, open.id);
  await hostEnded(project);
  return { cancelled: open.id };
}
