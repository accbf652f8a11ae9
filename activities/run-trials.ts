import { withAccount } from "./account.ts";
import type { Batch, CycleContext } from "./cycle-context.ts";
import { runBatch } from "./lab/batch.ts";

export async function runTrials(context: CycleContext, batchId: string): Promise<void> {
  const { trials, phase } = await context.store.blobs.getJson<Batch>(batchId);
  const lab = await context.labOf(context.cycle);
  await withAccount(context, phase, (account) => runBatch(lab, trials, account));
}
