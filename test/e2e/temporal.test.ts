import { Client, Connection } from "@temporalio/client";
import { Worker } from "@temporalio/worker";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../adapters/package.ts";
import { startLocalServer } from "../../adapters/temporal/local-server.ts";
import { ALL_RULES, FIRST_RULES, makeProject, until } from "../support/project.ts";

test("a cycle runs on the server at TEMPORAL_ADDRESS, with ids alone in a history that replays", async () => {
  const elsewhere = makeProject();
  const server = await startLocalServer(elsewhere.path("temporal.db"));
  onTestFinished(server.stop);
  const project = makeProject({ config: { evals: { repeats: 1 } }, env: { TEMPORAL_ADDRESS: server.address } });
  expect((await project.submitRules(FIRST_RULES, ALL_RULES)).live).toBe("v2");

  const connection = await Connection.connect({ address: server.address });
  onTestFinished(() => connection.close());
  const handle = new Client({ connection }).workflow.getHandle(
    project.read(".ratchet/host.log").match(/"workflowId":"([^"]+)"/)[1],
  );
  await until(async () => (await handle.describe()).status.name === "COMPLETED", "the workflow to close");
  const history = await handle.fetchHistory();

  const scheduled = history.events.flatMap((event) => event.activityTaskScheduledEventAttributes ?? []);
  const steps = [...new Set(scheduled.map(({ activityType }) => activityType.name))];
  expect(steps).toEqual([
    "sync",
    "baseline",
    "runTrials",
    "mine",
    "propose",
    "check",
    "screen",
    "rehearse",
    "gate",
    "promote",
  ]);
  const payloads = scheduled.flatMap(({ input }) =>
    input.payloads.map(({ data }) => JSON.parse(Buffer.from(data).toString())),
  );
  expect(payloads.filter((payload) => !/^(c1|p1|[0-9a-f]{64})$/.test(payload))).toEqual([]);
  await Worker.runReplayHistory({ workflowBundle: { codePath: packageFile("dist", "workflow-bundle.js") } }, history);
});
