import { Client, Connection } from "@temporalio/client";
import { Worker } from "@temporalio/worker";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../adapters/package.ts";
import { connectTemporal, targetFromEnv } from "../../adapters/temporal/connect.ts";
import { startLocalServer } from "../../adapters/temporal/local-server.ts";
import { startWorker } from "../support/fleet.ts";
import { longTest } from "../support/long.ts";
import { ALL_RULES, csv, FIRST_RULES, makeProject, tickets, until } from "../support/project.ts";
import { API_KEY, startFront } from "../support/temporal-front.ts";

test("a cycle runs on the server at TEMPORAL_ADDRESS, over TLS, with ids alone in a history that replays", async () => {
  const elsewhere = makeProject();
  const server = await startLocalServer(elsewhere.path("temporal.db"));
  onTestFinished(server.stop);
  const front = await startFront(server.address, elsewhere.dir);
  const config = { evals: { repeats: 1 }, harness: { env: ["RUN_LOG"] } };
  const project = makeProject({ config, env: { ...front.env, TEMPORAL_API_KEY: API_KEY } });
  // The host shows a key and the worker a certificate. In the project's own folder a worker shares the SQLite store.
  const worker = await startWorker(project.dir, { ...project.variables, ...front.certificate, TEMPORAL_API_KEY: "" });
  expect((await project.submitRules(FIRST_RULES, ALL_RULES)).live).toBe("v2");
  expect([worker.said(), project.runs()]).toEqual([expect.stringContaining("Running trials of c1"), 104]);

  const refusal = async (env) =>
    (await connectTemporal(await targetFromEnv({ ...front.env, ...env }), 0).catch((error) => error)).message;
  expect(await refusal({ TEMPORAL_API_KEY: "wrong-key" })).toMatch(/^(?!.*wrong-key).*Check .*TEMPORAL_API_KEY/s);
  expect(await refusal({ TEMPORAL_API_KEY: API_KEY, TEMPORAL_NAMESPACE: "other" })).toContain("Create the namespace");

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
    "pullTraces",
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
  expect(payloads.filter((payload) => !/^(c1|p1|0|1|[0-9a-f]{64})$/.test(payload))).toEqual([]);
  await Worker.runReplayHistory({ workflowBundle: { codePath: packageFile("dist", "workflow-bundle.js") } }, history);
});

test("an API key turns TLS on, an empty variable counts as unset, and half a certificate is refused", async () => {
  const address = { TEMPORAL_ADDRESS: "127.0.0.1:7233" };
  expect(await targetFromEnv({ ...address, TEMPORAL_NAMESPACE: "team.a1b2c", TEMPORAL_API_KEY: "k" })).toMatchObject({
    namespace: "team.a1b2c",
    options: { apiKey: "k", tls: true },
  });
  expect(await targetFromEnv({ ...address, TEMPORAL_NAMESPACE: "", TEMPORAL_API_KEY: "" })).toEqual({
    namespace: "default",
    options: { address: "127.0.0.1:7233" },
  });
  await expect(targetFromEnv({ ...address, TEMPORAL_TLS_CLIENT_CERT_DATA: "x" })).rejects.toThrow("go together");
  await expect(targetFromEnv({ ...address, TEMPORAL_TLS_SERVER_CA_CERT_PATH: "missing.pem" })).rejects.toThrow(
    /missing.pem.*TEMPORAL_TLS_/,
  );
});

longTest("invariant 5: an outage gets four attempts, and then fails the cycle", async () => {
  const project = makeProject({
    config: { evals: { repeats: 1 }, harness: { env: ["RUN_LOG"], errorExitCodes: [75] } },
    files: { "agent/agent.sh": 'echo >> "$RUN_LOG"; exit 75', "cases.csv": csv(tickets(4)) },
  });
  const { code, stderr } = await project.run("submit", project.diffFile("rules.txt", FIRST_RULES, ALL_RULES));
  // Each attempt tries each of the two train cases three times.
  expect([code, stderr, project.runs()]).toEqual([1, expect.stringContaining("Trials keep ending in errors"), 24]);
  expect(stderr.match(/A trial ended in an error, and is not scored: .*75/g)).toHaveLength(1);
});
