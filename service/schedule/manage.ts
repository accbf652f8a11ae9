import { randomUUID } from "node:crypto";
import { readEnv } from "../../adapters/config/env.ts";
import type { Project } from "../../adapters/project.ts";
import { parseCron, parseTimezone } from "../../core/cron.ts";
import { ConflictError, InputError, NotFoundError } from "../../core/errors.ts";
import type { Schedule } from "../../core/records.ts";
import type { State } from "../../core/state.ts";
import { hostIsRunning, isServed, spawnHost } from "../host/attach.ts";
import { namesOf } from "../host/names.ts";
import { configOf } from "../settings.ts";
import { adoptForCommand, previewConfigured } from "./configured.ts";
import { scheduleView } from "./view.ts";

// The ledger holds the schedule, so it can be changed with nothing running, and outlasts Temporal's own files.
// `ratchet serve` keeps the Temporal Schedule in step with it.

function existing({ schedule }: State): Schedule {
  if (schedule) return schedule;
  throw new NotFoundError('There is no schedule. Make one with `ratchet schedule set "0 2 * * *"`.');
}

/** With no `serve` to do it, tells a team's own Temporal at once. If that is down, the next `serve` will. */
async function tellTemporal(project: Project, schedule: Schedule | undefined): Promise<void> {
  const env = readEnv(project.dir);
  if (!env.TEMPORAL_ADDRESS || (await isServed(project))) return;
  const { putScheduleAt } = await import("../../adapters/temporal/schedule.ts");
  await putScheduleAt(env, (await namesOf(project)).schedule, schedule).catch(() => {});
}

async function change(project: Project, next: (state: State) => Schedule | null) {
  await adoptForCommand(project);
  const state = await project.store.ledger.decide(`schedule:${randomUUID()}`, (now) => [
    { type: "schedule-changed", schedule: next(now) },
  ]);
  await tellTemporal(project, state.schedule);
  return { schedule: await scheduleView(project, state) };
}

export const showSchedule = async (project: Project) => ({
  schedule: await scheduleView(project, await previewConfigured(project)),
});

/** What is not given comes from the present schedule or the config. With nothing given, it is the config's. */
export async function setSchedule(project: Project, given: { cron?: string; timezone?: string }) {
  const block = (await configOf(project)).schedule;
  return change(project, ({ schedule }) => {
    const plain = given.cron === undefined && given.timezone === undefined;
    const fallback = plain ? block : (schedule ?? block);
    const cron = (given.cron ?? fallback?.cron)?.trim();
    if (cron === undefined)
      throw new InputError('Say when: `ratchet schedule set "0 2 * * *"`, or put schedule.cron in the config.');
    parseCron(cron);
    const timezone = parseTimezone(given.timezone ?? fallback?.timezone ?? "UTC");
    return { cron, timezone, paused: schedule?.paused ?? false, source: plain ? "config" : "command" };
  });
}

export const pauseSchedule = (project: Project) => change(project, (state) => ({ ...existing(state), paused: true }));

/** Also ends a rest after fruitless cycles. */
export const resumeSchedule = (project: Project) => change(project, (state) => ({ ...existing(state), paused: false }));

export const deleteSchedule = (project: Project) => change(project, (state) => existing(state) && null);

/** Starts a scheduled cycle now, also while the schedule is paused or resting, and does not wait for it. */
export async function triggerSchedule(project: Project) {
  existing(await adoptForCommand(project));
  const started = await (await import("./fire.ts")).tryToStart(project, true);
  if (typeof started !== "string") throw new ConflictError(`No cycle was started: ${started.reason}`);
  if (!(await isServed(project)) && !(await hostIsRunning(project))) {
    const host = spawnHost(project);
    for (const pipe of [host.stdin, host.stdout]) pipe.destroy();
    host.unref();
  }
  return { cycle: started, ...(await showSchedule(project)) };
}
