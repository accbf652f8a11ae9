import { randomUUID } from "node:crypto";
import { recallConfig } from "../../adapters/config/recall.ts";
import type { Project } from "../../adapters/project.ts";
import type { Config } from "../../core/config.ts";
import { parseTimezone } from "../../core/cron.ts";
import type { Schedule } from "../../core/records.ts";
import type { State } from "../../core/state.ts";
import { isServed } from "../host/attach.ts";
import { configOf } from "../settings.ts";

// Whichever of the config and `ratchet schedule` changed last has its way. A config that cannot be read changes nothing.

const readConfig = (project: Project, reading = configOf(project)) => reading.catch(() => undefined);

/** What the schedule becomes, if the config's block is not the one that was last taken in. */
function changeIn(config: Config | undefined, { configuredSchedule = "", schedule }: State) {
  const block = config?.schedule;
  const as = block ? `${block.cron} in ${block.timezone}` : "";
  if (!config || as === configuredSchedule) return undefined;
  const paused = schedule?.paused ?? false;
  // A paused one stays, so that a block which is gone for a moment does not come back running.
  if (!block) return { as, next: schedule?.source === "config" && !paused ? undefined : schedule };
  const next: Schedule = { cron: block.cron, timezone: parseTimezone(block.timezone), paused, source: "config" };
  return { as, next };
}

export async function adoptConfigured(project: Project): Promise<State> {
  const config = await readConfig(project);
  return project.store.ledger.decide(`schedule:${randomUUID()}`, (state) => {
    const change = changeIn(config, state);
    if (!change) return [];
    const seen = { type: "schedule-configured" as const, as: change.as };
    return change.next === state.schedule
      ? [seen]
      : [seen, { type: "schedule-changed", schedule: change.next ?? null }];
  });
}

/** A command may run in another checkout than `serve`, so it takes in a block only when none is running, and removes none. */
export async function adoptForCommand(project: Project): Promise<State> {
  const adopt = !(await isServed(project)) && (await readConfig(project))?.schedule;
  return adopt ? adoptConfigured(project) : project.store.ledger.state();
}

/** The state with the schedule that `serve` would keep if it started now. Nothing is recorded. */
export async function previewConfigured(project: Project, reading?: Promise<Config>): Promise<State> {
  const state = await project.store.ledger.state();
  const change =
    !(await isServed(project)) && changeIn(await readConfig(project, reading ?? recallConfig(project)), state);
  return change ? { ...state, schedule: change.next } : state;
}
