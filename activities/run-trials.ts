import { withAccount } from "./account.ts";
import type { Batch, CycleContext } from "./cycle-context.ts";
import { Outage, runBatch } from "./lab/batch.ts";

export async function runTrials(context: CycleContext, batchId: string): Promise<void> {
  const { trials, phase } = await context.store.blobs.getJson<Batch>(batchId);
  const lab = await context.labOf(context.cycle);
  const { errors } = await withAccount(context, phase, (account) => runBatch(lab, trials, account));
  const last = errors.at(-1);
  // A few errors are left out of the comparison. A lone smoke trial has its own way of telling an outage.
  if (last && trials.length > 1 && errors.length > trials.length / 2) throw new Outage(last);
}
