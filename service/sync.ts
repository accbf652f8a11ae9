import type { Sources } from "../activities/harness-folder.ts";
import { syncFolder } from "../activities/sync.ts";
import type { Project } from "../adapters/project.ts";
import { narrate } from "../core/narration.ts";
import type { State } from "../core/state.ts";

/** Takes in hand edits outside a cycle, and says what came of them. */
export async function syncAndTell(project: Project, sources: Sources, say: (line: string) => void): Promise<State> {
  const { ledger } = project.store;
  const { revision } = await ledger.state();
  const state = await syncFolder(project, sources);
  for (const { key, events } of (await ledger.entries()).slice(revision, state.revision)) {
    if (key.startsWith("sync:")) for (const line of events.flatMap((event) => narrate(event, state))) say(line);
  }
  return state;
}
