import { tmpdir } from "node:os";
import { fullDiskBehind } from "../adapters/disk.ts";
import { StoreUnreachable } from "../adapters/store/dialect.ts";
import { RatchetError } from "../core/errors.ts";
import type { Trial } from "../core/trial.ts";
import { withAccount } from "./account.ts";
import { type Batch, type CycleContext, Stopped } from "./cycle-context.ts";
import { runBatch } from "./lab/batch.ts";

/** Errors count as progress, so whoever watches is told of them long before an outage ends the cycle. */
function firstErrorTeller({ store, cycle }: CycleContext) {
  let told = false;
  return async ({ status, reason }: Trial) => {
    if (told || status !== "error") return;
    told = true;
    const activity = await store.progress.get(cycle.id);
    if (activity) await store.progress.set(cycle.id, { ...activity, error: reason });
  };
}

/**
 * Runs one lane of a batch. Lanes claim trials one at a time, so a faster worker takes more. `left` means that this
 * worker is stopping or unfit, and the lane needs another.
 */
export async function runTrials(context: CycleContext, batchId: string, lane = 0): Promise<"done" | "left"> {
  const { store, cycle, guest, drain } = context;
  if (drain.aborted) return "left";
  const batch = await store.blobs.getJson<Batch>(batchId);
  const claim = (batch.lanes ?? 1) > 1 ? store.claims.forLane(batchId, lane) : undefined;
  try {
    const attend = await guest?.admit(cycle, batch);
    const lab = await context.labOf(cycle);
    const whole = await withAccount(context, batch.phase, (account) =>
      runBatch(lab, batch.trials, account, firstErrorTeller(context), { claim, drain, attend }),
    );
    return whole ? "done" : "left";
  } catch (thrown) {
    const error = thrown instanceof Stopped ? thrown : (fullDiskBehind(thrown, [tmpdir()]) ?? thrown);
    if (!guest || !(error instanceof RatchetError) || error instanceof StoreUnreachable) throw error;
    await guest.standDown(cycle, error);
    return "left";
  }
}
