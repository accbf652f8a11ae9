import type { Dependencies } from "../../activities/cycle-context.ts";
import { type Lab, openLab } from "../../activities/lab/lab.ts";
import type { Logger } from "../../adapters/log.ts";
import type { Project } from "../../adapters/project.ts";
import { sweepSandbox } from "../../adapters/sandbox/open.ts";
import type { Cycle } from "../../core/records.ts";
import type { Snapshot } from "../../core/snapshot.ts";

/** Keeps what is made for the newest cycle, and lets go of what was made for the one before. */
function perCycle<T>(make: (cycle: Cycle) => Promise<T>, dispose: (value: T) => Promise<void> = async () => {}) {
  let kept: { id: string; value: Promise<T> } | undefined;
  const close = async () => {
    const value = kept?.value;
    kept = undefined;
    await value?.then(dispose, () => {});
  };
  function get(cycle: Cycle): Promise<T> {
    if (kept?.id === cycle.id) return kept.value;
    const value = close().then(() => make(cycle));
    kept = { id: cycle.id, value };
    value.catch(() => {
      if (kept?.value === value) kept = undefined;
    });
    return value;
  }
  return { get, close };
}

/** What the activities of one process share. `concurrency` replaces the config's. */
export function openDependencies(project: Project, log: Logger, concurrency?: number) {
  const snapshots = perCycle<Snapshot>(
    async (cycle) => {
      const snapshot = await project.store.blobs.getJson<Snapshot>(cycle.snapshot);
      return concurrency ? { ...snapshot, config: { ...snapshot.config, concurrency } } : snapshot;
    },
    // What is left of a cycle after a kill may need no trial, and then no sandbox opens to clear up.
    ({ sandbox }) => sweepSandbox(sandbox),
  );
  const labs = perCycle<Lab>(
    async (cycle) => openLab(project, await snapshots.get(cycle)),
    (lab) => lab.close(),
  );
  const draining = new AbortController();
  const dependencies: Dependencies = {
    project,
    log,
    snapshotOf: snapshots.get,
    labOf: labs.get,
    drain: draining.signal,
  };
  return { dependencies, drain: () => draining.abort(), close: () => labs.close().finally(snapshots.close) };
}

export type OpenDependencies = ReturnType<typeof openDependencies>;
