import { setTimeout as sleep } from "node:timers/promises";
import { type Client, WorkflowNotFoundError } from "@temporalio/client";
import { endCycle } from "../../activities/finish.ts";
import type { Store } from "../../adapters/store/store.ts";
import type { Cycle } from "../../core/records.ts";
import { cycleOf } from "../../core/state.ts";
import type { cycle } from "../../workflows/cycle.ts";
import type { Names } from "./names.ts";

const TICK_MS = 250;
/** After its cycle has ended, a workflow gets this long to close by itself. */
const CLOSE_WITHIN_MS = 3000;

function unlessMissing(error: unknown): undefined {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
}

/**
 * A host's own server has no other worker, so whatever it counts as running died with the last host. A new workflow
 * finds its place in the store at once, where the old one would first wait out its heartbeat.
 */
export async function dropWorkflow(client: Client, names: Names): Promise<void> {
  await client.workflow.getHandle(names.workflowId).terminate("Its host ended.").catch(unlessMissing);
}

/** The workflow of a cycle: the one that a killed host left running, or a new one. */
async function workflowFor(client: Client, names: Names, { id, startedAt }: Cycle) {
  const existing = client.workflow.getHandle(names.workflowId);
  const found = await existing.describe().catch(unlessMissing);
  // After a restore, a cycle has the id of one that the backup does not hold.
  const isOurs = found?.memo?.cycle === id && (found.memo.startedAt ?? startedAt) === startedAt;
  if (found?.status.name === "RUNNING" && isOurs) return existing;
  return client.workflow.start<typeof cycle>("cycle", {
    workflowId: names.workflowId,
    // The ledger allows one open cycle, so any other that still runs here was cancelled while no host was up.
    workflowIdConflictPolicy: "TERMINATE_EXISTING",
    taskQueue: names.control,
    args: [{ cycle: id, trialsQueue: names.trials }],
    memo: { cycle: id, startedAt },
  });
}

/** Sees an open cycle through to its end, and keeps its clock: time in which no host ran does not count. `leave` leaves it open. */
export async function conduct(
  client: Client,
  names: Names,
  store: Store,
  id: string,
  leave: AbortSignal,
): Promise<void> {
  const workflow = await workflowFor(client, names, cycleOf(await store.ledger.state(), id));
  let closed = false;
  const closing = workflow
    .result()
    .catch(() => {})
    .then(() => {
      closed = true;
    });
  for (let last = performance.now(); !closed && !cycleOf(await store.ledger.state(), id).end; ) {
    await Promise.race([closing, sleep(TICK_MS)]);
    if (leave.aborted) return;
    const now = performance.now();
    await store.spend.addTime(id, now - last);
    last = now;
  }
  await Promise.race([closing, sleep(CLOSE_WITHIN_MS)]);
  if (cycleOf(await store.ledger.state(), id).end) return;
  // Either someone ended the workflow in Temporal, or the wait for it broke and the caller tries again.
  const { status } = await workflow.describe();
  if (status.name !== "RUNNING") {
    await endCycle(store, id, { outcome: "cancelled", reason: `Its workflow was ended in Temporal (${status.name}).` });
  }
}
