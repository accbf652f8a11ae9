import { rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { readEnv } from "../../adapters/config/env.ts";
import { foldersOf, throwIfFull } from "../../adapters/disk.ts";
import type { Logger } from "../../adapters/log.ts";
import type { Project } from "../../adapters/project.ts";
import { connectTemporal, installRuntime, targetFromEnv } from "../../adapters/temporal/connect.ts";
import { clearLocalServer, startLocalServer } from "../../adapters/temporal/local-server.ts";
import { openCycle } from "../../core/state.ts";
import { followUp } from "../follow-up/follow-up.ts";
import { tryTurn } from "../turn.ts";
import { isServed } from "./attach.ts";
import { conduct, dropWorkflow } from "./conduct.ts";
import { type HostRecord, hostFiles, readHostRecord } from "./files.ts";
import { namesOf } from "./names.ts";
import { reachTemporal } from "./reach.ts";
import { keepSchedule, type Service } from "./schedule.ts";
import { startWorkers } from "./workers.ts";

async function watchDisks(project: Project): Promise<never> {
  for (; ; await sleep(250, undefined, { ref: false })) throwIfFull(foldersOf(project));
}

async function takeTurn(project: Project, released: AbortSignal, service?: Service) {
  for (; ; await sleep(200)) {
    const turn = await tryTurn(project, "host", 200);
    if (turn || !service || released.aborted) return turn;
    service.report("Another process is the project's host. This one takes over when it ends.");
  }
}

/**
 * Runs the project's open cycles. Once `released`, a command's host ends when no cycle is open, and a service's
 * drains, leaving its cycle to the next host.
 */
export async function runHost(project: Project, log: Logger, released: AbortSignal, service?: Service): Promise<void> {
  const turn = await takeTurn(project, released, service);
  if (!turn) return;
  const { store } = project;
  const files = hostFiles(project);
  const { revision } = await store.ledger.state();
  const undo: (() => unknown)[] = [turn.release, () => rmSync(files.record, { force: true })];
  try {
    const left = readHostRecord(project)?.serverGroup;
    if (left) await clearLocalServer(left, files.temporal);

    const env = readEnv(project.dir);
    const server = env.TEMPORAL_ADDRESS ? undefined : await startLocalServer(files.temporal);
    if (server) undo.push(server.stop);
    const target = server ? { options: { address: server.address }, namespace: "default" } : await targetFromEnv(env);
    const names = await namesOf(project);
    const record: HostRecord = {
      pid: process.pid,
      address: target.options.address ?? "",
      workflowId: names.workflowId,
      serverGroup: server?.group,
    };
    writeFileSync(files.record, `${JSON.stringify(record)}\n`);
    log.info({ address: record.address, workflowId: record.workflowId }, "host started");

    installRuntime(log);
    // Without its server or room on the disk the work would hang, at whatever point it is. It ends with this process.
    const lost = (what: string) => () => Promise.reject(new Error(`${what} stopped`));
    const halts = [watchDisks(project), ...(server ? [server.exited.then(lost("Temporal's local server"))] : [])];
    const unlessHalted = <T>(work: Promise<T>) => Promise.race([work, ...halts]) as Promise<T>;

    // A service starts its host again for as long as it takes, and meanwhile says why it is not ready.
    const temporal = await unlessHalted(
      server ? connectTemporal(target, 30_000) : reachTemporal(store, target, !service),
    );
    if (server) await unlessHalted(dropWorkflow(temporal.client, names));
    const workers = await unlessHalted(startWorkers(project, temporal, names, log, { trials: service?.trials }));
    log.info("host ready");
    const leave = AbortSignal.any(service ? [released, turn.lost] : [turn.lost]);

    const runCycles = async () => {
      while (!leave.aborted) {
        const open = openCycle(await store.ledger.state());
        if (open) await conduct(temporal.client, names, store, open.id, leave);
        else if (released.aborted) return;
        else await sleep(service ? 200 : 50);
      }
    };
    const duty = service && keepSchedule({ project, temporal, names, leave, service });
    await unlessHalted(Promise.race([runCycles(), workers.running.then(lost("the worker")), ...(duty ? [duty] : [])]));
    await unlessHalted(Promise.all([workers.stop(), duty]));
    log.info("host idle");
  } finally {
    for (const step of undo.reverse()) await step();
  }
  // The command that would see to this may have died. The lock is free by now, so a slow hook holds up no cycle.
  if (!(await isServed(project)) && !service) await followUp(project, revision, (line) => log.info(line));
}
