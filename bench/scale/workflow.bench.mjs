// One cycle of 100,000 trials, with the real workflow and its real steps on a real Temporal server. Only the trials are
// instant, since it is the history that is measured.
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { cycleContext } from "../../dist/activities/cycle-context.js";
import { createActivities } from "../../dist/activities/index.js";
import { takeSnapshot } from "../../dist/activities/snapshot.js";
import { syncFolder } from "../../dist/activities/sync.js";
import { openLog } from "../../dist/adapters/log.js";
import { packageFile } from "../../dist/adapters/package.js";
import { openProject } from "../../dist/adapters/project.js";
import { connectTemporal, installRuntime } from "../../dist/adapters/temporal/connect.js";
import { startLocalServer } from "../../dist/adapters/temporal/local-server.js";
import { grouped } from "../../dist/core/format.js";
import { changeLines } from "../../dist/core/patch/changes.js";
import { unifiedDiff } from "../../dist/core/patch/unified.js";
import { openDependencies } from "../../dist/service/host/dependencies.js";
import { createPresence, pollQueues, trialsQueue } from "../../dist/service/host/workers.js";
import { withFolder } from "../speed/project.mjs";
import { openInstantTrials, writeProject } from "./world.mjs";

const [CASES, PATCHES, TRIALS] = [10_000, 23, 100_000];
/** Temporal's defaults. */
const LIMITS = { events: 51_200, bytes: 50 * 2 ** 20, payload: 2 * 2 ** 20, pending: 2000 };

/** Opens a cycle with patches that wait for it. Each mends one topic, so each is screened on all of train. */
async function openCycle(project) {
  const { blobs, ledger } = project.store;
  const snapshot = await takeSnapshot(project);
  const base = (await syncFolder(project, snapshot)).live.tree;
  const cycle = { id: "c1", request: { kind: "run" }, replay: false, snapshot: await blobs.putJson(snapshot) };
  const [events, before] = [[{ type: "cycle-started", cycle }], await blobs.getTree(base)];
  for (let n = 1; n <= PATCHES; n++) {
    const after = new Map(before).set(`topic${n}.txt`, { content: Buffer.from(`Mind ${n}.\n`), executable: false });
    const [tree, diff] = [await blobs.putTree(after), await blobs.putText(unifiedDiff(before, after))];
    const about = { id: `p${n}`, cycle: "c1", title: `Add topic ${n}`, source: "command", shown: [] };
    events.push({ type: "patch-proposed", patch: { ...about, base, tree, diff, lines: changeLines(before, after) } });
  }
  await ledger.decide("start", () => events);
}

/** Runs it to its end, and gives the id of its first run. */
async function runCycle(project, address) {
  const log = openLog(project.stateDir);
  installRuntime(log);
  const temporal = await connectTemporal({ options: { address }, namespace: "default" }, 10_000);
  const [opened, trials] = [openDependencies(project, log), await openInstantTrials(project)];
  async function runTrials(cycle, batch) {
    const { store, snapshot } = await cycleContext(opened.dependencies, cycle);
    await trials.run(snapshot, (await store.blobs.getJson(batch)).trials, cycle);
    return "done";
  }
  const workflowBundle = { codePath: packageFile("dist", "workflow-bundle.js") };
  const control = { taskQueue: "control", activities: createActivities(opened.dependencies).control, workflowBundle };
  const queues = [control, trialsQueue("trials", { runTrials })];
  const workers = await pollQueues(temporal, queues, opened, createPresence(project.store));
  try {
    const options = { workflowId: "cycle", taskQueue: "control", args: [{ cycle: "c1", trialsQueue: "trials" }] };
    const handle = await temporal.client.workflow.start("cycle", options);
    await Promise.race([handle.result(), workers.running]);
    return handle.firstExecutionRunId;
  } finally {
    await workers.stop();
    await Promise.all([temporal.connection.close(), trials.close()]);
  }
}

/** The most that any run of the workflow reached. An event holds its payloads, so the largest bounds them. */
async function peaksOf(address, firstRun) {
  const connection = await Connection.connect({ address });
  const peaks = { events: 0, bytes: 0, payload: 0, pending: 0 };
  const note = (name, value) => Object.assign(peaks, { [name]: Math.max(peaks[name], value) });
  let [runs, allEvents] = [0, 0];
  for (let run = firstRun; run; runs++) {
    const handle = new Client({ connection }).workflow.getHandle("cycle", run);
    const [{ events }, { historySize }] = [await handle.fetchHistory(), await handle.describe()];
    note("events", events.length);
    note("bytes", historySize);
    let pending = 0;
    for (const event of events) {
      note("payload", event.constructor.encode(event).finish().length);
      pending += Number(Boolean(event.activityTaskScheduledEventAttributes));
      pending -= Number(Boolean(event.activityTaskCompletedEventAttributes));
      note("pending", pending);
    }
    allEvents += events.length;
    run = events.at(-1).workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
  }
  await connection.close();
  return { peaks, runs, allEvents };
}

export default () =>
  withFolder({}, async (dir) => {
    const project = await openProject(writeProject(dir, { cases: CASES, topics: PATCHES + 1 }));
    const server = await startLocalServer(join(dir, "temporal.db"));
    try {
      await openCycle(project);
      const { peaks, runs, allEvents } = await peaksOf(server.address, await runCycle(project, server.address));
      const { end } = (await project.store.ledger.state()).cycles.get("c1");
      if (end.outcome !== "promoted" || end.spend.trials < TRIALS)
        throw new Error(`The cycle ended as ${end.outcome} after ${end.spend.trials} trials: ${end.reason}`);
      const names = {
        events: "events in a history",
        bytes: "bytes in a history",
        payload: "bytes in an event",
        pending: "pending activities",
      };
      const detail = `${grouped(end.spend.trials)} instant trials, ${PATCHES} patches, one worker; ${grouped(allEvents)} events in ${runs} runs`;
      return Object.entries(LIMITS).map(([limit, most]) => ({
        name: `100,000 trials: ${names[limit]}`,
        target: `< ${grouped(most)}`,
        measured: grouped(peaks[limit]),
        holds: peaks[limit] > 0 && peaks[limit] < most,
        detail: limit === "events" ? detail : "",
      }));
    } finally {
      await Promise.all([server.stop(), project.close()]);
    }
  });
