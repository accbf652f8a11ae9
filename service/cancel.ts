import { endCycle } from "../activities/finish.ts";
import type { Project } from "../adapters/project.ts";
import { openCycle } from "../core/state.ts";
import { hostEnded } from "./host/attach.ts";

export async function markReported({ store }: Project, cycle: string): Promise<void> {
  await store.ledger.decide(`${cycle}:reported`, () => [{ type: "cycle-reported", cycle }]);
}

/** Ends the open cycle in the ledger, which every step watches, so it works whether or not a host is up. */
export async function cancel(project: Project): Promise<{ cancelled: string | null }> {
  const open = openCycle(await project.store.ledger.state());
  if (!open) return { cancelled: null };
  await endCycle(project.store, open.id, {
    outcome: "cancelled",
    reason: "It was cancelled. Finished trials and waiting patches are kept for the next cycle.",
  });
  await markReported(project, open.id);
  await hostEnded(project);
  return { cancelled: open.id };
}
