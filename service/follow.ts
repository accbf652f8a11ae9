import { setTimeout as sleep } from "node:timers/promises";
import { endCycle } from "../activities/finish.ts";
import { DiskFull } from "../adapters/disk.ts";
import type { Project } from "../adapters/project.ts";
import { messageOf } from "../core/errors.ts";
import { clip, oneLine } from "../core/format.ts";
import { narrate } from "../core/narration.ts";
import { cycleOf } from "../core/state.ts";
import type { attachHost } from "./host/attach.ts";
import { type Observer, watchCycle } from "./observer.ts";

const POLL_MS = 150;

/** Tells what a cycle does, and keeps a host running, until the cycle ends or the observer aborts. */
export async function follow(
  project: Project,
  host: ReturnType<typeof attachHost>,
  id: string,
  observer: Observer,
): Promise<void> {
  const { store } = project;
  let toldOfError = false;
  for (let told = (await store.ledger.state()).revision; !observer.signal.aborted; await sleep(POLL_MS)) {
    const state = await store.ledger.state();
    for (const { events } of (await store.ledger.entries()).slice(told, state.revision)) {
      for (const line of events.flatMap((event) => narrate(event, state))) observer.say(line);
    }
    told = state.revision;
    if (cycleOf(state, id).end) return;
    const { progress, error } = await watchCycle(project, id);
    if (error && !toldOfError) {
      observer.say(`A trial ended in an error, and is not scored: ${clip(oneLine(error), 300)}`);
      toldOfError = true;
    }
    observer.progress(progress);
    try {
      await host.ensure(`${state.revision}:${progress.spend.trials}`);
    } catch (error) {
      if (error instanceof DiskFull) {
        error.message += ` ${id} stays open, and \`ratchet run\` goes on with it.`;
        throw error;
      }
      await endCycle(store, id, { outcome: "failed", reason: messageOf(error) });
    }
  }
}
