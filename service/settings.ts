import type { Project } from "../adapters/project.ts";
import type { Config } from "../core/config.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { latestCycle } from "../core/state.ts";

export const configOf = async ({ configFile }: Project) =>
  (await import("../adapters/config/load.ts")).loadConfig(configFile);

/** The config, or while that is broken, the one that the last cycle began with: a rollback must still be delivered. */
export async function workingConfig(project: Project, reading = configOf(project)): Promise<Config> {
  const { store } = project;
  return reading.catch(async (error: unknown) => {
    const cycle = latestCycle(await store.ledger.state());
    if (!cycle) throw error;
    const { config } = await store.blobs.getJson<Snapshot>(cycle.snapshot);
    // A snapshot of store format 1 has no `pr`.
    return { ...config, pr: config.pr ?? { remote: "origin", auto: false } };
  });
}

/** The same, and empty when there is neither. */
export const settingsOf = (project: Project, reading?: Promise<Config>): Promise<Partial<Config>> =>
  workingConfig(project, reading).catch(() => ({}));
