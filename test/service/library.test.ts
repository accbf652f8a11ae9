import { existsSync } from "node:fs";
import { createTwoFilesPatch } from "diff";
import { expect, onTestFinished, test } from "vitest";
import * as library from "../../service/library/index.ts";
import { ALONE, ON_PROJECT } from "../../service/library/operations.ts";
import { ALL_RULES, csv, FIRST_RULES, makeProject, tickets } from "../support/project.ts";
import { withPromoted } from "../support/promoted.ts";

const { InputError, NotFoundError, RatchetError, init, openProject } = library;
const diff = createTwoFilesPatch("a/rules.txt", "b/rules.txt", FIRST_RULES, ALL_RULES);

async function open(options = {}) {
  const folder = makeProject({ files: { "cases.csv": csv(tickets(8)) }, ...options });
  const project = await openProject({ config: folder.path("ratchet.yaml") });
  onTestFinished(project.close);
  return { folder, project };
}

/** The project, with each result held against the schema that its declared type is made from. */
function checking(project) {
  const called = new Set();
  async function call(command, options) {
    const result = await command.split(" ").reduce((on, word) => on[word], project)(options);
    const { reply, written } = ON_PROJECT[command];
    expect((options?.output && written ? written : reply).safeParse(result).error, command).toBeUndefined();
    called.add(command);
    return result;
  }
  const refuses = async (command, options, kind, message) => {
    const error = await call(command, options).catch((thrown) => thrown);
    expect(error, command).toBeInstanceOf(kind);
    expect(error.message).toMatch(message);
    called.add(command);
  };
  return { call, refuses, called };
}

test("each operation reaches its service, and gives what the command prints", async () => {
  const rows = tickets(10).map((each, at) => ({ ...each, split: ["train", "holdout", "sealed"][Math.floor(at / 4)] }));
  const config = { evals: { repeats: 1 }, hooks: { onPromote: "true" } };
  const { folder, project } = await open({ config, files: { "cases.csv": csv(rows) } });
  const { call, refuses, called } = checking(project);
  const rig = await withPromoted(folder);
  expect(await call("report", { output: folder.path("report.md") })).not.toHaveProperty("sealed");
  expect(folder.read("report.md")).toContain("v1");
  expect(await call("verify")).toMatchObject({ ok: true, versions: 1 });
  expect(await call("verify", { head: "0".repeat(64) })).toMatchObject({ ok: false });
  await rig.promote({ "rules.txt": ALL_RULES });

  expect(await call("validate")).toMatchObject({ sandbox: "process", cases: { train: 4, sealed: 2 } });
  expect(await call("cases list")).toHaveLength(10);
  await refuses("run", { cycles: 2 }, InputError, /propos/);
  await refuses("submit", { diff: "No diff" }, InputError, /^The patch/);
  expect(await call("patches", { status: "rejected" })).toEqual([]);
  await refuses("approve", { id: "p1" }, RatchetError, /p1/);
  expect(await call("status")).toStrictEqual(await folder.json("status"));
  expect(await call("show", { id: "v2" })).toMatchObject({ type: "version", patches: ["p1"] });
  expect(await call("versions")).toMatchObject([{ version: "v1" }, { version: "v2", live: true }]);
  expect(await call("cycles")).toHaveLength(1);
  expect((await call("diff", { from: "v2", to: "v1" })).diff).toContain("-invoice billing");
  expect(await call("eval", { ref: "v2", split: "train", limit: 4 })).toMatchObject({ score: 1, cases: 4 });
  expect(await call("ablate", { limit: 4 })).toMatchObject({ shares: [{ patch: "p1" }] });
  expect(await call("report", { sealed: true })).toMatchObject({ version: "v2", against: "v1" });
  await refuses("replay", { cycle: "c9" }, NotFoundError, /c9/);
  expect(await call("apply")).toMatchObject({ written: ["rules.txt"] });
  expect(await call("deploy")).toMatchObject({ to: "v2", deliveries: [{ ok: true }] });
  await call("checkout", { version: "v1", dir: folder.path("out") });
  expect([folder.read("agent/rules.txt"), folder.read("out/rules.txt")]).toEqual([ALL_RULES, FIRST_RULES]);
  await refuses("pr", { dryRun: true }, RatchetError, /git/);
  await refuses("reject", { id: "p1" }, RatchetError, /rollback/);
  expect(await call("rollback", { message: "No" })).toMatchObject({ live: "v1", rolledBack: ["p1"] });
  expect(await call("promote", { id: "p1", force: true })).toMatchObject({ live: "v3" });
  await refuses("gate", { now: true }, InputError, /No patch is staged/);
  expect(await call("cancel")).toEqual({ cancelled: null });
  expect(await call("canary show")).toEqual({ canary: null, pastCanaries: [] });
  for (const end of ["complete", "abort"]) await refuses(`canary ${end}`, {}, RatchetError, /canary/);
  expect(await call("export training", { format: "sft" })).toMatchObject({ format: "sft", data: [] });
  expect(await call("export training", { output: folder.path("rows.jsonl") })).toMatchObject({ rows: 0 });

  const said = (role, content) => ({ role, content });
  const angry = [
    said("user", "Where is my order?"),
    said("assistant", "Soon."),
    said("user", "No, that is wrong. This is useless!"),
    said("assistant", "Sorry."),
  ];
  const calm = [said("user", "What time is it?"), said("assistant", "Noon.")];
  folder.write("log.jsonl", [angry, calm].map((each) => JSON.stringify({ messages: each })).join("\n"));
  expect(await call("traces import", { paths: [folder.path("*.jsonl")] })).toMatchObject({ imported: 2 });
  const [worst, ...others] = await call("traces triage");
  expect(others).toHaveLength(1);
  expect(await call("traces triage", { signals: [worst.signals[0].kind], outcomes: ["none"] })).toEqual([worst]);
  expect(await call("traces triage", { harnessVersion: "v9" })).toEqual([]);
  expect(await call("traces export", { ids: [worst.id], format: "openai" })).toMatchObject([{ messages: angry }]);
  expect(await call("traces export", { output: folder.path("atif/") })).toMatchObject({ exported: 2 });
  expect(await call("cases draft", { output: folder.path("new.csv") })).toMatchObject({ drafted: 1 });
  await refuses("traces pull", { since: "7d" }, InputError, /traces\.command/);
  expect(await call("mine", { model: false })).toMatchObject({ by: "signals" });
  expect(await call("weaknesses")).not.toEqual([]);

  expect(await call("gc", { keep: "90d", dryRun: true })).toMatchObject({ dryRun: true, keep: 90 * 86_400_000 });
  expect((await call("backup", { file: folder.path("backup.db") })).bytes).toBeGreaterThan(0);

  await refuses("schedule trigger", {}, NotFoundError, /no schedule/);
  const schedule = { cron: "0 2 * * *", timezone: "Europe/Paris" };
  expect(await call("schedule set", schedule)).toMatchObject({ schedule });
  expect(await call("schedule pause")).toMatchObject({ schedule: { paused: true } });
  expect(await call("schedule resume")).toMatchObject({ schedule: { paused: false } });
  expect(await call("schedule delete")).toEqual({ schedule: null });
  expect(await call("schedule show")).toEqual({ schedule: null });

  const viewed = await call("view", { port: 0 });
  expect(await (await fetch(`${viewed.url}/api/status`)).json()).toMatchObject({ live: "v3" });
  await refuses("serve", { port: Number(new URL(viewed.url).port) }, RatchetError, /is in use/);
  await viewed.close();
  await expect(fetch(viewed.url)).rejects.toThrow();
  expect(folder.processes()).toEqual([]);
  expect([...called].sort()).toEqual(Object.keys(ON_PROJECT).sort());
});

test("the operations that take no open project are functions of the entry", async () => {
  expect(Object.keys(library)).toEqual(expect.arrayContaining(Object.keys(ALONE)));
  const folder = makeProject();
  const config = folder.path("example/ratchet.yaml");
  await expect(openProject({ config })).rejects.toThrow(/There is no config at/);
  expect((await init({ config, example: "support-router" })).created).toContain(config);
  await expect(library.demo({ dir: folder.dir })).rejects.toThrow(/not an empty folder/);
  await expect(library.restore({ config })).rejects.toThrow(/either/);
  expect(await library.restore({ config, inPlace: true })).toMatchObject({ ok: true, replaced: null });
});

test("wrong options are refused before anything is done", async () => {
  const { folder, project } = await open();
  const wrong = [
    [project.eval({ limt: 3 }), /eval\(\) is wrong\. Unrecognized key: "limt"\. It takes ref, split, limit/],
    [project.show("p1"), /expected object/],
    [project.promote({ id: "p1" }), /force/],
    [project.run({ cycles: 0 }), /cycles/],
    [project.run({ onProgress: true }), /onProgress: Give a function/],
    [project.traces.import({ paths: ["-"] }), /traces\.import\(\).*paths\.0: Give a path/],
    [openProject(folder.path("ratchet.yaml")), /openProject\(\).*It takes config/],
  ];
  for (const [call, message] of wrong) {
    await expect(call).rejects.toThrow(InputError);
    await expect(call).rejects.toThrow(message);
  }
  await expect(project.eval({ signal: AbortSignal.abort() })).rejects.toThrow(/stopped before it began/);
  expect(await project.versions()).toEqual([]);
});

test("a signal, a callback that throws, and close each stop the work", async () => {
  const { folder, project } = await open({ files: { "agent/agent.sh": "sleep 600" } });
  const stop = new AbortController();
  const stopped = await project.submit({ diff, signal: stop.signal, onProgress: () => stop.abort() });
  expect(stopped.cycles).toMatchObject([{ outcome: "cancelled" }]);

  const own = new Error("The caller's own");
  const onProgress = () => {
    throw own;
  };
  await expect(project.eval({ onProgress })).rejects.toBe(own);
  await expect(project.eval({ onProgress: project.close })).rejects.toThrow(/Interrupted/);
  await project.close();
  await expect(project.status()).rejects.toThrow(/after close/);
  expect(folder.processes()).toEqual([]);
});

test("two projects are open at once, and a result is the caller's own to change", async () => {
  const [one, two] = [await open(), await open({ files: { "agent/rules.txt": ALL_RULES } })];
  const scores = await Promise.all([one, two].map(({ project }) => project.eval({ limit: 4, repeat: 1 })));
  expect(scores[0].score).toBeLessThan(scores[1].score);
  await one.project.close();
  (await two.project.versions())[0].patches.push("p9");
  expect(await two.project.versions()).toMatchObject([{ version: "v1", patches: [] }]);
  expect(existsSync(".ratchet")).toBe(false);
});
