import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../adapters/package.ts";
import { writeHistory } from "../support/history.ts";
import { makeProject } from "../support/project.ts";

const READ_ONLY = [
  "status",
  "patches",
  "versions",
  "cycles",
  "show p7",
  "diff",
  "cases list",
  "weaknesses",
  "traces triage",
  "schedule show",
  "canary",
];

/** Notes the libraries that a process has loaded from outside the bundle. */
const WATCH = `process.on("exit", () =>
  require("node:fs").appendFileSync("loaded.txt", Object.keys(require.cache).join("\\n")));`;

test("read-only commands neither start Temporal nor load it, also while a cycle is open", async () => {
  const project = makeProject({ files: { "watch.cjs": WATCH, "bin/temporal": "#!/bin/sh\ntouch started\n" } });
  chmodSync(project.path("bin/temporal"), 0o755);
  await writeHistory(project, { running: true });
  project.variables.PATH = `${project.path("bin")}${delimiter}${process.env.PATH}`;
  project.variables.NODE_OPTIONS = "--require ./watch.cjs";

  for (const command of READ_ONLY) await project.json(...command.split(" "));

  expect(project.read("loaded.txt")).toContain("libsql");
  expect(project.read("loaded.txt")).not.toMatch(/@temporalio|\/pino\/|iconv-lite/);
  expect(existsSync(project.path("started"))).toBe(false);
  expect(readdirSync(project.path(".ratchet")).filter((name) => /^(temporal|host\.(json|log))/.test(name))).toEqual([]);
});

test("status follows each change to the config, and outlasts a damaged cache of it", async () => {
  const project = makeProject({ config: { budget: { perDay: { trials: 11 } } } });
  const limit = async () => (await project.json("status")).budgets[0].limit.trials;
  expect([await limit(), await limit()]).toEqual([11, 11]);
  project.configure({ budget: { perDay: { trials: 22 } } });
  expect(await limit()).toBe(22);
  project.write(".ratchet/config-cache.json", '{"key');
  expect(await limit()).toBe(22);
  project.configure({ budgte: {} });
  expect(await project.run("cases", "list")).toMatchObject({ code: 2, stderr: expect.stringContaining("budgte") });
});

test("compiled code is kept once and used again, and a damaged file is replaced", async () => {
  const project = makeProject();
  const file = packageFile("dist", "app", "compiled", `help-${process.version}-${process.arch}`);
  const { stdout } = await project.run("help");
  const { ino } = statSync(file);
  await project.run("help");
  expect(statSync(file).ino).toBe(ino);

  writeFileSync(file, readFileSync(file).fill(0xff, 5000, 50_000));
  expect(await project.run("help")).toMatchObject({ code: 0, stdout });
  expect(statSync(file).ino).not.toBe(ino);
});
