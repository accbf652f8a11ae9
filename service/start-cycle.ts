import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { takeSnapshot } from "../activities/snapshot.ts";
import { readEnv } from "../adapters/config/env.ts";
import { findProgram } from "../adapters/programs/find.ts";
import type { Project } from "../adapters/project.ts";
import { RatchetError } from "../core/errors.ts";
import type { Cycle, CycleRequest } from "../core/records.ts";
import { isReplay, type Snapshot } from "../core/snapshot.ts";
import { latestCycle, openCycle } from "../core/state.ts";
import { hostIsRunning } from "./host/attach.ts";
import type { Observer } from "./observer.ts";
import { preflight, probe } from "./preflight.ts";

/** A `run` takes any cycle for its own. A submission waits its turn behind one that is not. */
export const serves = (cycle: Cycle, request: CycleRequest) =>
  request.kind === "run" || isDeepStrictEqual(cycle.request, request);

/**
 * Opens a cycle in the ledger; the host takes it from there. If another command got in first, gives its cycle.
 * Gives none when someone has cancelled since the revision `since`.
 */
export async function startCycle(
  project: Project,
  request: CycleRequest,
  since: number,
  observer: Observer,
): Promise<Cycle | undefined> {
  const { ledger, blobs } = project.store;
  const snapshot = await takeSnapshot(project, observer.say);
  await preflight(project, snapshot, request.kind);
  if (!readEnv(project.dir).TEMPORAL_ADDRESS) await findProgram("temporal", { notify: observer.say });
  const cycle = { request, snapshot: await blobs.putJson(snapshot), replay: isReplay(snapshot.config) };
  const state = await ledger.decide(`start:${randomUUID()}`, (now) =>
    openCycle(now) || now.cancelledAt > since
      ? []
      : [{ type: "cycle-started", cycle: { ...cycle, id: `c${now.cycles.size + 1}` } }],
  );
  return openCycle(state);
}

/** The cycle that comes first: one that is open, or one like ours that ended after its command had died. */
export async function earlierCycle(
  project: Project,
  request: CycleRequest,
  observer: Observer,
): Promise<Cycle | undefined> {
  const latest = latestCycle(await project.store.ledger.state());
  if (!latest || latest.reported) return undefined;
  if (latest.end) {
    if (!serves(latest, request)) return undefined;
    observer.say(`${latest.id} ended after the command that began it. This is its report.`);
    return latest;
  }
  if (!hostIsRunning(project)) {
    await probe(project, await project.store.blobs.getJson<Snapshot>(latest.snapshot), ["agent"]).catch(
      (error: unknown) => {
        if (error instanceof RatchetError)
          error.message += ` ${latest.id} is unfinished, and keeps the config that it began with; \`ratchet cancel\` ends it.`;
        throw error;
      },
    );
  }
  observer.say(`${latest.id} is not finished. Going on with it${serves(latest, request) ? "" : " first"}.`);
  return latest;
}
