import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "../../adapters/log.ts";
import type { Project } from "../../adapters/project.ts";
import { messageOf } from "../../core/errors.ts";
import { openCycle } from "../../core/state.ts";

const PACE = { lookMs: 5 * 60_000, everyMs: 6 * 3_600_000 };

/**
 * Runs `gc` for `serve`, under the config's limits, until `stop` aborts. It waits for a time between two cycles, when
 * more can go, but not for longer than one more period.
 */
export async function keepCollecting(
  project: Project,
  stop: AbortSignal,
  log: Logger,
  say: (line: string) => void,
  { lookMs, everyMs } = PACE,
): Promise<void> {
  for (let due = Date.now(); await sleep(lookMs, true, { signal: stop }).catch(() => false); ) {
    if (Date.now() < due) continue;
    try {
      if (openCycle(await project.store.ledger.state()) && Date.now() < due + everyMs) continue;
      const { gc } = await import("../gc.ts");
      log.info(await gc(project, { signal: stop }), "gc");
    } catch (error) {
      if (!stop.aborted) say(`gc did not finish, and is tried again later. ${messageOf(error)}`);
    }
    due = Date.now() + everyMs;
  }
}
