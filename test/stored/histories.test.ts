import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { DefaultLogger, Runtime, Worker } from "@temporalio/worker";
import { beforeAll, expect, test } from "vitest";
import { packageFile } from "../../adapters/package.ts";
import { storedAt, storedIn } from "./records.ts";

const code = readFileSync(packageFile("dist", "workflow-bundle.js"), "utf8");
const histories = storedIn("histories", ".json.gz").map((workflowId) => ({
  workflowId,
  history: JSON.parse(gunzipSync(readFileSync(storedAt("histories", `${workflowId}.json.gz`))).toString()),
}));

beforeAll(() => {
  Runtime.install({ logger: new DefaultLogger("ERROR", () => {}), telemetryOptions: { logging: { forward: {} } } });
});

/** The errors of the histories that do not replay, by their names. */
async function failures(bundle) {
  const failed = {};
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle: { code: bundle } }, histories))
    if (error) failed[workflowId] = error;
  return failed;
}

test("a workflow that an earlier release began goes on under this one", async () => {
  const types = histories.map(
    ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name,
  );
  const exported = readFileSync(packageFile("workflows", "index.ts"), "utf8").match(/(?<=export \{ )\w+/g);
  expect([...new Set(types)].sort(), "`npm run record -- histories` stores new ones").toEqual(exported.sort());
  expect(await failures(code), "guard a change to a released workflow with patched()").toEqual({});
});

test("a step that is replaced, in any of the workflows, fails the replay of each of its histories", async () => {
  const CHANGES = [
    [".sync(id)", ".mine(id)"],
    ["await lookAtCanary(number)", "1000"],
    ["=> fire()", "=> fire().then(fire)"],
  ];
  for (const [before] of CHANGES) expect(code).toContain(before);
  const failed = await failures(CHANGES.reduce((text, [before, after]) => text.replace(before, after), code));
  expect(histories.map(({ workflowId }) => failed[workflowId]?.name)).toEqual(
    histories.map(() => "DeterminismViolationError"),
  );
});
