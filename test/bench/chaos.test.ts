import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../adapters/package.ts";
import { problemsIn } from "../../bench/chaos/checks.mjs";
import { gather, leftoversOf } from "../../bench/chaos/evidence.mjs";
import { kill, trackFamily } from "../../bench/chaos/family.mjs";
import { makeProject } from "../../bench/chaos/project.mjs";

const onLinux = describe.skipIf(process.platform !== "linux");

const ticket = (id, question, answeredAt) => ({
  id,
  role: "agent",
  question,
  askedAt: answeredAt - 1,
  answeredAt,
  usd: 1,
});
const trial = (name, reply, at) => ({ name, reply, status: "pass", reason: "", at: new Date(at).toISOString() });
const ending = (outcome) => ({ key: "c1:end", events: [{ type: "cycle-ended", end: { outcome, reason: "" } }] });

/** A round in which a kill cut one trial off, and all went well. */
function soundRound() {
  const trials = [trial("a", "reply-1", 11), trial("b", "reply-3", 31)];
  const ledger = [{ key: "start", events: [] }, ending("promoted")];
  const calm = { trials, ledger, calls: [ticket("reply-1", "A", 10), ticket("reply-2", "B", 20)] };
  return {
    ...structuredClone({ trials, ledger }),
    calls: [...structuredClone(calm.calls), ticket("reply-3", "B", 30)],
    faults: [{ inFlight: 1, until: 25 }],
    versions: [{ version: "v1" }, { version: "v2", live: true }],
    ...{ verify: { ok: true }, hadVersion: true, earlier: trials, leftovers: [], over: true, calm },
    ...{ budget: { usd: 4, trials: 2 }, chargedUsd: 4, folder: { "a.txt": "new" }, checkout: { "a.txt": "new" } },
  };
}
const failing = (seen) => [...new Set(problemsIn(seen).map(({ check }) => check))];

test("a sound round passes every check", () => expect(problemsIn(soundRound())).toEqual([]));

test.each([
  ["two live versions", "one version is live", (seen) => (seen.versions[0].live = true)],
  ["a lost version", "one version is live", (seen) => (seen.versions = [])],
  ["a lost trial", "no finished trial ran again", (seen) => (seen.earlier = [trial("c", "reply-0", 1)])],
  ["an answer that no fault wasted", "no finished trial ran again", (seen) => (seen.faults[0].until = 15)],
  ["more waste than was in flight", "no finished trial ran again", (seen) => seen.calls.push(ticket("x", "B", 22))],
  ["a finished question asked during a fault", "no finished trial ran again", (seen) => (seen.calls[1].question = "A")],
  ["a bill over the budget", "the budget held", (seen) => (seen.budget.usd = 2.5)],
  ["a call that was not counted", "the budget held", (seen) => (seen.chargedUsd = 2)],
  ["a trial too many", "the budget held", (seen) => (seen.budget.trials = 1)],
  ["a pass that was a fail", "no fault was scored", (seen) => (seen.calm.trials = [{ name: "a", status: "fail" }])],
  ["another outcome", "the verdicts match", (seen) => (seen.ledger[1] = ending("no-improvement"))],
  ["a repeated decision", "the verdicts match", (seen) => seen.ledger.push(ending("promoted"))],
  ["a missing decision", "the verdicts match", (seen) => seen.ledger.pop()],
  ["a file that was not written", "the folder is the live version", (seen) => (seen.folder["a.txt"] = "old")],
  ["a draft that was left", "the folder is the live version", (seen) => (seen.folder[".a.swp"] = "")],
])("%s fails the check that %s", (_what, check, spoil) => {
  const seen = soundRound();
  spoil(seen);
  expect(failing(seen)).toEqual([check]);
});

onLinux("on real processes", () => {
  test("a damaged store fails the checks that ask the command", async () => {
    const dir = mkdtempSync(join(tmpdir(), "ratchet-test-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const project = makeProject({ dir, tmp: join(dir, "tmp"), sandbox: { kind: "process" } });
    mkdirSync(join(dir, ".ratchet"));
    writeFileSync(join(dir, ".ratchet", "store.db"), "not a database ".repeat(100));
    const store = { position: () => ({}), chargedUsd() {}, trials() {}, ledger() {} };
    const { verify, versions } = await gather({ project, store, model: { log: [] } });
    expect(failing({ ...soundRound(), verify, versions })).toEqual(["verify passes", "one version is live"]);
  });

  test("an orphan of the round and a container are leftovers, and a stranger is not", async () => {
    const heirloom = `round-${process.pid}-${Math.random()}`;
    const family = trackFamily(heirloom);
    const stranger = spawn("sleep", ["300"]);
    onTestFinished(() => void [stranger.kill(), family.list().map(kill)]);
    const env = { PATH: `${process.env.PATH}:${heirloom}` };
    await once(spawn("/bin/sh", ["-c", "sleep 301 &"], { env, stdio: "ignore" }), "exit");

    const leftovers = await leftoversOf(family.list, async () => [{ Id: "abc", State: "exited" }], 100);
    expect(leftovers).toEqual([expect.stringContaining("sleep 301"), "container abc, exited"]);
    expect(failing({ ...soundRound(), leftovers })).toEqual(["no process or container is left"]);
    family.list().map(kill);
    expect(await leftoversOf(family.list)).toEqual([]);
  });

  test("invariant 7: a cycle comes through kills, broken replies and a full disk with the same verdicts", async () => {
    // No time limit is in reach, however slow the machine.
    const flags = ["--seed", "ci", "--kills", "3", "--rounds", "bubblewrap", "--no-hangs", "--timeout", "600"];
    const child = spawn(process.execPath, [packageFile("bench", "chaos", "main.mjs"), ...flags, "--json"]);
    onTestFinished(() => void child.kill());
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
    expect(stdout, stderr).toMatch(/^{/);
    const report = JSON.parse(stdout);
    expect(report).toMatchObject({ problems: [], ok: true, kills: 3 });
    expect(report.rounds[0].outcome).toBe("promoted");
    expect(report.modelFaults).toBeGreaterThan(0);
    expect(report.checks).toBeGreaterThan(report.kills + report.modelFaults + report.fullDisks);
    if (report.skipped.length) console.warn(`The chaos run skipped ${report.skipped.join("; ")}`);
    else expect(report.fullDisks).toBeGreaterThan(0);
  }, 600_000);
});
