import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { endCycle } from "../activities/finish.ts";
import { takeSnapshot } from "../activities/snapshot.ts";
import { readEnv } from "../adapters/config/env.ts";
import { packageFile } from "../adapters/package.ts";
import { findProgram } from "../adapters/programs/find.ts";
import type { Project } from "../adapters/project.ts";
import { InputError, messageOf } from "../core/errors.ts";
import { narrate } from "../core/narration.ts";
import type { Cycle, CycleRequest } from "../core/records.ts";
import { isReplay, type Snapshot } from "../core/snapshot.ts";
import { cycleOf, known, latestCycle, openCycle } from "../core/state.ts";
import { markReported } from "./cancel.ts";
import { attachHost, hostIsRunning } from "./host/attach.ts";
import { type Observer, progressOf } from "./observer.ts";
import { preflight, probe } from "./preflight.ts";
import { cycleView } from "./views.ts";

const POLL_MS = 150;

/** Opens a cycle in the ledger; the host takes it from there. If another command got in first, gives its cycle. */
async function startCycle(project: Project, request: CycleRequest, observer: Observer): Promise<Cycle> {
  const { ledger, blobs } = project.store;
  const snapshot = await takeSnapshot(project, observer.say);
  await preflight(project, snapshot, request.kind);
  if (!readEnv(project.dir).TEMPORAL_ADDRESS) await findProgram("temporal", { notify: observer.say });
  const cycle = { request, snapshot: await blobs.putJson(snapshot), replay: isReplay(snapshot.config) };
  const state = await ledger.decide(`start:${randomUUID()}`, (now) =>
    openCycle(now) ? [] : [{ type: "cycle-started", cycle: { ...cycle, id: `c${now.cycles.size + 1}` } }],
  );
  return known(latestCycle(state), "a cycle");
}

/** The cycle that comes first: one that is open, or one like ours that ended after its command had died. */
async function earlierCycle(project: Project, request: CycleRequest, observer: Observer): Promise<Cycle | undefined> {
  const latest = latestCycle(await project.store.ledger.state());
  if (!latest || latest.reported) return undefined;
  if (latest.end) {
    if (request.kind !== "run" && !isDeepStrictEqual(latest.request, request)) return undefined;
    observer.say(`${latest.id} ended after the command that began it. This is its report.`);
    return latest;
  }
  if (!hostIsRunning(project))
    await probe(project, await project.store.blobs.getJson<Snapshot>(latest.snapshot), ["agent"]);
  observer.say(`${latest.id} is not finished. Going on with it.`);
  return latest;
}

async function follow(
  project: Project,
  host: ReturnType<typeof attachHost>,
  id: string,
  observer: Observer,
): Promise<void> {
  const { store } = project;
  for (let told = (await store.ledger.state()).revision; ; await sleep(POLL_MS)) {
    if (observer.signal.aborted) {
      await endCycle(store, id, {
        outcome: "cancelled",
        reason: "It was interrupted. Finished trials and waiting patches are kept for the next cycle.",
      });
    }
    const state = await store.ledger.state();
    for (const { events } of (await store.ledger.entries()).slice(told, state.revision)) {
      for (const line of events.flatMap((event) => narrate(event, state))) observer.say(line);
    }
    told = state.revision;
    if (cycleOf(state, id).end) return;
    const progress = await progressOf(project, id);
    observer.progress(progress);
    try {
      host.ensure(`${state.revision}:${progress.spend.trials}`);
    } catch (error) {
      await endCycle(store, id, { outcome: "failed", reason: messageOf(error) });
    }
  }
}

async function resultOf(project: Project, ids: string[]) {
  const state = await project.store.ledger.state();
  const cycles = ids.map((id) => cycleOf(state, id));
  const failure = cycles.find((cycle) => cycle.end?.outcome === "failed")?.end;
  return {
    cycles: await Promise.all(cycles.map((cycle) => cycleView(project, state, cycle))),
    live: state.live?.name ?? null,
    staged: state.stack.map(({ patch }) => patch),
    replay: cycles.some((cycle) => cycle.replay),
    error: failure && { message: failure.reason, exitCode: failure.exitCode ?? 1 },
  };
}

export type RunResult = Awaited<ReturnType<typeof resultOf>>;

export interface Plan {
  request: CycleRequest;
  count?: number;
  untilPromoted?: boolean;
}

/** Runs up to `count` cycles, and stops early after one that leaves nothing for another to do. */
export async function runCycles(project: Project, plan: Plan, observer: Observer): Promise<RunResult> {
  const { request, count = 1 } = plan;
  const host = attachHost(project);
  const ids: string[] = [];
  try {
    for (let left = count; left > 0 && !observer.signal.aborted; ) {
      const cycle = (await earlierCycle(project, request, observer)) ?? (await startCycle(project, request, observer));
      if (cycle.replay && ids.length === 0)
        observer.say("This is a replay: the model's replies come from a recording.");
      await follow(project, host, cycle.id, observer);
      await markReported(project, cycle.id);
      ids.push(cycle.id);
      // A submission waits its turn behind someone else's cycle.
      if (request.kind !== "run" && !isDeepStrictEqual(cycle.request, request)) continue;
      left -= 1;
      const outcome = cycleOf(await project.store.ledger.state(), cycle.id).end?.outcome;
      if (outcome === "failed" || outcome === "cancelled" || outcome === "nothing-to-fix") break;
      if (outcome === "promoted" && plan.untilPromoted) break;
    }
  } finally {
    await host.release();
  }
  return resultOf(project, ids);
}

/** Opens the first cycle here, where its errors can be shown, and leaves the rest to a command in the background. */
export async function runDetached(project: Project, count: number, observer: Observer): Promise<RunResult> {
  const request = { kind: "run" } as const;
  const cycle = openCycle(await project.store.ledger.state()) ?? (await startCycle(project, request, observer));
  const args = [packageFile("bin", "ratchet.js"), "run", "-c", project.configFile, "--cycles", String(count)];
  spawn(process.execPath, args, { detached: true, stdio: "ignore" }).unref();
  return resultOf(project, [cycle.id]);
}

export async function gateNow(project: Project, observer: Observer): Promise<RunResult> {
  if ((await project.store.ledger.state()).stack.length === 0) {
    throw new InputError(
      "No patch is staged, so there is nothing to test. Stage one with `ratchet run` or `ratchet submit FILE`.",
    );
  }
  return runCycles(project, { request: { kind: "gate" } }, observer);
}
