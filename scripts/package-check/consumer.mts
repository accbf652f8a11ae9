// A user of the installed library. It prints "done" and nothing else. With the argument `cycle` it also runs a cycle.
import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import {
  ConflictError,
  NotFoundError,
  openProject,
  type Progress,
  type Project,
  RatchetError,
  restore,
} from "harness-ratchet";
import { createClient } from "harness-ratchet/client";

const EVENTS = ["SIGINT", "SIGTERM", "SIGHUP", "exit", "uncaughtException", "unhandledRejection"];
const surroundings = () => ({
  // A failure prints this, and the variables may hold secrets.
  env: hash("sha256", JSON.stringify(process.env)),
  cwd: process.cwd(),
  handlers: EVENTS.map((event) => [event, ...process.rawListeners(event).map(String)]),
  globals: [fetch, Request, Response, Error.prepareStackTrace, Error.stackTraceLimit],
});
const before = surroundings();
const require = createRequire(import.meta.url);
assert.deepEqual(Object.keys(require.cache), [], "The import loads no dependency.");

async function projectIn(dir: string, answer: string): Promise<Project> {
  const cases = Array.from({ length: 40 }, (_, at) => `question ${at},yes,${at < 16 ? "train" : "holdout"}\n`);
  const files = {
    "agent/answer.txt": `${answer}\n`,
    "cases.csv": `input,expected,split\n${cases.join("")}`,
    ".env": "ONLY_IN_THE_FILE=1\n",
    "ratchet.yaml": JSON.stringify({
      harness: { path: "agent", command: "cat answer.txt" },
      evals: { cases: "cases.csv", repeats: 1 },
      sandbox: "process",
      promotion: "approval",
    }),
  };
  mkdirSync(`${dir}/agent`, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(`${dir}/${name}`, text);
  return openProject({ config: `${dir}/ratchet.yaml` });
}

const [wrong, right] = [await projectIn("wrong", "no"), await projectIn("right", "yes")];
const seen: Progress[] = [];
const scores = await Promise.all([
  wrong.eval({ limit: 2 }),
  right.eval({ limit: 2, onProgress: (now) => seen.push(now) }),
]);
assert.deepEqual([scores[0].score, scores[1].score, seen.at(-1)?.trials], [0, 1, { done: 2, total: 2 }]);

const shown = await right.show({ id: "v1" });
assert.deepEqual(shown.type === "version" && shown.files, ["answer.txt"]);
await assert.rejects(right.show({ id: "v9" }), (error) => error instanceof NotFoundError && error.exitCode === 2);
// @ts-expect-error: there is no such split.
await assert.rejects(right.eval({ split: "test" }), RatchetError);
// @ts-expect-error: a result has only the fields that are declared.
assert.equal((await right.status()).life, undefined);
assert.ok((await right.report({ output: "report.html" })).bytes > 100_000);

const { url } = await right.view({ port: 0 });
assert.match(await (await fetch(url)).text(), /<title>Ratchet/);
assert.equal(typeof createClient, "function");
// A request of this size is read by a thread, which has a file of its own.
const attributes = [{ key: "gen_ai.prompt", value: { stringValue: "word ".repeat(60_000) } }];
const spans = [{ traceId: "a".repeat(32), spanId: "b".repeat(16), name: "chat", attributes }];
const body = JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
const sent = await fetch(`${url}/v1/traces`, { method: "POST", headers: { "content-type": "application/json" }, body });
assert.equal(sent.status, 200, await sent.text());

if (process.argv.includes("cycle")) {
  const diff = "--- a/answer.txt\n+++ b/answer.txt\n@@ -1 +1 @@\n-no\n+yes\n";
  const said: string[] = [];
  const { cycles } = await wrong.submit({ diff, message: "Agree", onMessage: (line) => said.push(line) });
  assert.equal(cycles[0]?.outcome, "awaiting-approval", said.join("\n"));
  assert.equal((await wrong.approve({ id: "p1" })).live, "v2");
  assert.deepEqual([(await wrong.verify()).ok, (await wrong.replay({ cycle: "c1" })).ok], [true, true]);
  assert.equal((await wrong.rollback()).live, "v1");
  const served = await wrong.serve({ port: 0 });
  assert.equal((await fetch(`${served.url}/healthz`)).status, 200);
  await assert.rejects(wrong.serve({ port: 0 }), ConflictError);
  // For the manual's example, which runs next.
  await (await projectIn("example", "no")).close();
  writeFileSync("example/fix.diff", diff);
}

await right.backup({ file: "backup.db" });
assert.throws(() => require.resolve("harness-ratchet/dist/app/host.js"), { code: "ERR_PACKAGE_PATH_NOT_EXPORTED" });
for (const name of ["package.json", "ratchet.schema.json"]) require(`harness-ratchet/${name}`);
// The servers are left to `close`, after which the process has to end by itself.
await Promise.all([wrong.close(), right.close()]);
assert.equal((await restore({ config: right.config, file: "backup.db" })).live, "v1");
assert.deepEqual(surroundings(), before);
console.log("done");
