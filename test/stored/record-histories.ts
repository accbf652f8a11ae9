import { existsSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { Client, Connection } from "@temporalio/client";
import { historyToJSON } from "@temporalio/common/lib/proto-utils";
import { expect, onTestFinished, test } from "vitest";
import { packageVersion } from "../../adapters/package.ts";
import { ALL_RULES, csv, FIRST_RULES, makeProject, tickets, until } from "../support/project.ts";
import { keep } from "./records.ts";

/** A worker's identity is its process id at its host's name, and a failure's stack names the files that ran. */
function scrubbed(history) {
  const clean = (key, value) =>
    key === "stackTrace" ? "" : typeof value === "string" ? value.replaceAll(`@${hostname()}`, "@recorder") : value;
  return Buffer.from(JSON.stringify(JSON.parse(historyToJSON(history), clean)));
}

test("records a history of each workflow, and of each way in which a cycle ends", async () => {
  const project = makeProject({
    config: {
      evals: { repeats: 1 },
      harness: { env: ["RUN_LOG", "HOLD"] },
      proposer: { command: `printf '${ALL_RULES.replaceAll("\n", "\\n")}' > rules.txt`, patches: 1 },
      canary: { deadline: "4s" },
    },
    files: { "cases.csv": csv(tickets(32)), "runs.log": "" },
  });
  const serving = project.start("serve", "--port", "0");
  await until(() => existsSync(project.path(".ratchet/host.json")) && project.read(".ratchet/host.json"), "the host");
  const { address, workflowId } = JSON.parse(project.read(".ratchet/host.json"));
  const connection = await Connection.connect({ address });
  onTestFinished(() => connection.close());
  const { workflow } = new Client({ connection });

  async function record(name, id, activity) {
    const handle = workflow.getHandle(id);
    const status = () =>
      handle.describe().then(
        ({ status }) => status.name,
        () => "RUNNING",
      );
    await until(async () => (await status()) !== "RUNNING", name);
    const history = scrubbed(await handle.fetchHistory());
    expect(history.toString(), name).toContain(`"activityType":{"name":"${activity}"}`);
    keep(history, "histories", `${packageVersion()}-${name}.json.gz`);
  }

  /** Stops a cycle while its trials are held up. */
  async function stopped(name, stop) {
    const from = project.runs();
    project.write("hold", `${from + 1}`);
    const running = project.start("run");
    await until(() => project.runs() > from, "a trial");
    await stop();
    await running.done;
    await record(name, workflowId, "abandon");
    rmSync(project.path("hold"));
  }
  await stopped("cycle-cancelled", () => project.json("cancel"));
  await stopped("cycle-cancelled-in-temporal", () => workflow.getHandle(workflowId).cancel());

  expect((await project.json("run")).live).toBe("v2");
  await record("cycle-promoted", workflowId, "promote");
  await record("canary", `${workflowId}-canary-1`, "lookAtCanary");
  await project.submitRules(ALL_RULES, FIRST_RULES);
  await record("cycle-no-improvement", workflowId, "finish");

  await project.json("schedule", "set", "@every 3s");
  let fired: string | undefined;
  await until(async () => {
    for await (const run of workflow.list({ query: "WorkflowType = 'scheduledRun'" })) fired ??= run.workflowId;
    return fired;
  }, "the schedule");
  await record("scheduled-run", fired, "fire");
  serving.child.kill("SIGTERM");
  await serving.done;
});
