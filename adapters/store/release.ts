import { setTimeout as sleep } from "node:timers/promises";

/** What one collection finalizes, or a short timer holds, is only free for the next. */
const [ROUNDS, PAUSE_MS] = [3, 50];

/**
 * libsql keeps a closed database open until the collector has found its statements, and it looks like a user of the
 * store until then. The inspector is the one way to run the collector that sets no flag on the process.
 */
export async function releaseClosedStores(): Promise<void> {
  if (!process.features.inspector) return;
  const session = new (await import("node:inspector/promises")).Session();
  session.connect();
  for (let round = 0; round < ROUNDS; round++) {
    await session.post("HeapProfiler.collectGarbage");
    await sleep(PAUSE_MS);
  }
  session.disconnect();
}
