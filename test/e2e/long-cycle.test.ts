import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../adapters/programs/find.ts";
import { startLocalServer } from "../../adapters/temporal/local-server.ts";
import { ALL_RULES, csv, makeProject, tickets, until } from "../support/project.ts";

/** A server to which every history is too long, so that a cycle sheds it after each batch of each race. */
async function startImpatientServer() {
  const setting = "--dynamic-config-value limit.historyCount.suggestContinueAsNew=1";
  const folder = makeProject({
    files: { temporal: `#!/bin/sh\nexec '${await findProgram("temporal")}' "$@" ${setting}\n` },
  });
  chmodSync(folder.path("temporal"), 0o755);
  vi.stubEnv("PATH", `${folder.dir}${delimiter}${process.env.PATH}`);
  const server = await startLocalServer(folder.path("temporal.db")).finally(vi.unstubAllEnvs);
  onTestFinished(server.stop);
  return server.address;
}

/** Each run of a workflow, oldest first. */
async function runsOf({ workflow }, id) {
  const last = workflow.getHandle(id);
  await until(async () => (await last.describe()).status.name === "COMPLETED", "the workflow to close");
  const runs = [];
  for (let handle = last; handle; ) {
    const [{ events }, { memo }] = [await handle.fetchHistory(), await handle.describe()];
    const steps = events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? []);
    runs.unshift({ steps, memo });
    const before = events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
    handle = before && workflow.getHandle(id, before);
  }
  return runs;
}

test("a cycle that sheds its history in each of its races repeats no work, and promotes", async () => {
  const address = await startImpatientServer();
  const project = makeProject({
    config: {
      evals: { repeats: 1 },
      harness: { env: ["RUN_LOG"] },
      proposer: { command: `printf '${ALL_RULES.replaceAll("\n", "\\n")}' > rules.txt`, patches: 1 },
      traces: { command: "echo >> pulls.log" },
    },
    files: { "cases.csv": csv(tickets(32)) },
    env: { TEMPORAL_ADDRESS: address },
  });
  const { cycles, live } = await project.json("run");
  expect([live, cycles]).toMatchObject([
    "v2",
    [{ patches: [{ status: "promoted" }], spend: { trials: project.runs() } }],
  ]);
  expect(project.read("pulls.log")).toBe("\n");
  expect(await project.json("verify")).toMatchObject({ ok: true, certificates: 1 });

  const connection = await Connection.connect({ address });
  onTestFinished(() => connection.close());
  const id = project.read(".ratchet/host.log").match(/"workflowId":"([^"]+)"/)[1];
  const runs = await runsOf(new Client({ connection }), id);
  const shedAfter = new Set(runs.slice(0, -1).map(({ steps }) => steps.slice(-2).join(", ")));
  expect([...shedAfter]).toEqual(["baseline", "screen", "rehearse", "gate"].map((step) => `${step}, runTrials`));
  // By its memo, a host that starts later knows the workflow for this cycle's.
  expect(runs.map(({ memo }) => memo.cycle)).toEqual(runs.map(() => "c1"));
});
