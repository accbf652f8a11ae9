import type { Store } from "../../adapters/store/store.ts";
import { connectTemporal, type Target, type Temporal } from "../../adapters/temporal/connect.ts";
import { openCycle } from "../../core/state.ts";

const ONE_TRY_MS = 2000;
const RESTART_WITHIN_MS = 120_000;

/**
 * Connects to a server that is not the host's own. Silence most likely means a wrong address, which is told at once.
 * But a cycle that is under way has had its answers, so then the server gets the time to restart.
 */
export async function reachTemporal(store: Store, target: Target, waits: boolean): Promise<Temporal> {
  for (const deadline = Date.now() + RESTART_WITHIN_MS; ; ) {
    try {
      return await connectTemporal(target, ONE_TRY_MS);
    } catch (error) {
      if (!waits || Date.now() > deadline || !openCycle(await store.ledger.state())?.base) throw error;
    }
  }
}
