import { Worker } from "@temporalio/worker";
import type { Dependencies } from "../../activities/cycle-context.ts";
import { createActivities } from "../../activities/index.ts";
import { type Lab, openLab } from "../../activities/lab/lab.ts";
import type { Logger } from "../../adapters/log.ts";
import { packageFile } from "../../adapters/package.ts";
import type { Project } from "../../adapters/project.ts";
import type { Temporal } from "../../adapters/temporal/connect.ts";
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

/** The queue `control` decides, and the queue `trials` runs trials. */
export async function startWorkers(
  project: Project,
  { connection, namespace }: Temporal,
  queues: { control: string; trials: string },
  log: Logger,
) {
  const snapshots = perCycle((cycle) => project.store.blobs.getJson<Snapshot>(cycle.snapshot));
  const labs = perCycle<Lab>(
    async (cycle) => openLab(project, await snapshots.get(cycle)),
    (lab) => lab.close(),
  );
  const dependencies: Dependencies = { project, log, snapshotOf: snapshots.get, labOf: labs.get };
  const activities = createActivities(dependencies);
  const shared = { connection, namespace, maxHeartbeatThrottleInterval: "1s" } as const;
  const workers = [
    await Worker.create({
      ...shared,
      taskQueue: queues.control,
      activities: activities.control,
      workflowBundle: { codePath: packageFile("dist", "workflow-bundle.js") },
      // After a crash, do not wait long for the dead worker to take its workflow's next task.
      stickyQueueScheduleToStartTimeout: "2s",
    }),
    // One batch at a time, so that the retry of a batch never runs beside the attempt that it replaces.
    await Worker.create({
      ...shared,
      taskQueue: queues.trials,
      activities: activities.trials,
      maxConcurrentActivityTaskExecutions: 1,
    }),
  ];
  const running = Promise.all(workers.map((worker) => worker.run()));
  return {
    running,
    async stop() {
      for (const worker of workers) if (worker.getState() === "RUNNING") worker.shutdown();
      await running.catch(() => {});
      await labs.close();
    },
  };
}
