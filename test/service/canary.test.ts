import { existsSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { lookAtCanary } from "../../activities/canary.ts";
import { readSources } from "../../activities/suite.ts";
import { statusText } from "../../cli/text/status.ts";
import { sha256 } from "../../core/hash.ts";
import { noticeOf } from "../../core/notices.ts";
import { isDrawn } from "../../core/production/draw.ts";
import { pullTrigger } from "../../service/canary/trigger.ts";
import { tryToStart } from "../../service/schedule/fire.ts";
import { settingsOf } from "../../service/settings.ts";
import { syncAndTell } from "../../service/sync.ts";
import { serveApi } from "../support/api-client.ts";
import { canaryRig } from "../support/canary-rig.ts";
import { CLIENTS } from "../support/clients.ts";
import { folderWith } from "../support/folder-with.ts";
import { makeProject, until } from "../support/project.ts";

const HOUR = 3_600_000;
const KEYS = Array.from({ length: 60 }, (_, index) => `user-${index}`);
const hooks = Object.fromEntries(
  ["onPromote", "onRollback"].map((hook) => [hook, 'echo "$RATCHET_HOOK $RATCHET_VERSION" >> hooks.log']),
);

async function open(config = {}) {
  const rig = await canaryRig({ hooks, ...config });
  const { api, project, folder } = rig;
  let traces = 0;
  const next = (outcome) => ({ traceId: `trace-${++traces}`, key: `key-${traces}`, ...outcome });
  async function report(count, outcome) {
    const outcomes = Array.from({ length: count }, () => next(outcome));
    await api.ok("POST", "/api/outcomes", { outcomes });
    // What comes next must not share its millisecond.
    await sleep(3);
  }
  return {
    ...rig,
    report,
    status: () => api.get("/api/status"),
    /** The versions for a key that the last canary passed over, and for one that it drew. */
    async served() {
      const salt = (await rig.state()).canaries.at(-1)?.salt ?? "";
      const keys = [false, true].map((drawn) => KEYS.find((key) => isDrawn(key, salt, 0.35) === drawn));
      return [...new Set(await Promise.all(keys.map(rig.versionFor)))];
    },
    hooksRun: () => (existsSync(folder.path("hooks.log")) ? folder.read("hooks.log").trim().split("\n") : []),
    look: (number, later = 0) => lookAtCanary(project, number, () => settingsOf(project), Date.now() + later),
    async lastNotice() {
      const state = await rig.state();
      const events = (await project.store.ledger.entries()).map((entry) => entry.events);
      return events.flatMap((each) => each.flatMap((event) => noticeOf(event, state) ?? [])[0] ?? []).at(-1);
    },
  };
}

test("an agent that is deployed before anything has run gets v1, and is not told what keeps that from being made", async () => {
  const folder = makeProject();
  const api = await serveApi(folder);
  const config = folder.read("ratchet.yaml");
  writeFileSync(folder.path("ratchet.yaml"), "harness: {secret: 1}");
  expect(await api.send("GET", "/api/live")).toMatchObject({
    status: 404,
    text: expect.not.stringContaining("secret"),
  });
  writeFileSync(folder.path("ratchet.yaml"), config);
  expect(await Promise.all([api.get("/api/live"), api.get("/api/live")])).toMatchObject([
    { version: "v1" },
    { version: "v1" },
  ]);
  expect(await api.get("/api/versions")).toMatchObject([{ origin: "initial" }]);
});

test("without a canary block everyone gets the live version, and the hook is due at once", async () => {
  const { promote, served, api, status } = await open({ canary: undefined });
  await promote({ "a.txt": "a\n" });
  expect(await served()).toEqual(["v2"]);
  expect(await api.get("/api/live?canary=true")).toEqual(await api.get("/api/versions/v2/files"));
  expect(await status()).toMatchObject({ canary: null, pastCanaries: [], deliveries: [{ step: "onPromote" }] });
  expect((await api.call("POST", "/api/canary/abort", {})).status).toBe(409);
});

test("a share of keys gets the new version, and its hook and pull request wait until it is complete", async () => {
  const { promote, served, api, status, hooksRun, project, lastNotice } = await open({ pr: { auto: true } });
  await promote({ "a.txt": "a\n" });
  expect([await served(), (await api.get("/api/live")).version]).toEqual([["v1", "v2"], "v1"]);
  const both = await api.send("GET", "/api/live?canary=true");
  expect(both.body).toMatchObject({ version: "v1", canary: { version: "v2", share: 0.35, files: { "a.txt": "a\n" } } });
  const again = () => api.send("GET", "/api/live?canary=true", { headers: { "if-none-match": both.headers.etag } });
  expect((await again()).status).toBe(304);
  expect(await status()).toMatchObject({ live: "v2", deliveries: [], canary: { stable: "v1", watched: false } });
  expect(statusText(await status())).toMatch(/canary +v2 goes to 35% of keys.*No traffic.*Nothing judges it/s);
  expect((await api.send("GET", "/metrics")).text).toContain("ratchet_canary_share 0.35");
  expect(await tryToStart(project, false)).toMatchObject({ reason: "The canary of v2 was still running." });

  expect((await api.call("POST", "/api/canary/complete", { version: "v3" })).status).toBe(409);
  const done = await api.ok("POST", "/api/canary/complete", { version: "v2", message: "Looks fine" });
  expect(done.canary).toMatchObject({ outcome: "completed", reason: "A person completed it: Looks fine" });
  expect(done.deliveries.map(({ step }) => step)).toEqual(["onPromote", "pr"]);
  expect([await served(), hooksRun(), (await again()).body.version]).toEqual([["v2"], ["onPromote v2"], "v2"]);
  expect((await lastNotice()).text).toMatch(/pull request for v2 failed/);
  expect((await api.send("GET", "/metrics")).text).toContain('ratchet_canaries_total{outcome="completed"} 1');
});

test("invariant 7: looks that race roll a harmful canary back once, on outcomes from its own time alone", async () => {
  const { promote, report, look, status, served, state, lastNotice, api } = await open();
  await report(10, { version: "v1", pass: false });
  await promote({ "a.txt": "a\n" });
  await report(40, { version: "v1", pass: true });
  await report(2, { version: "v2", pass: false });
  expect(await look(1)).toBeGreaterThanOrEqual(1000);
  expect(statusText(await status())).toMatch(/v1: 40 traces and 40 outcomes from 40 keys.*lower [\d.]+ of 25/s);
  expect(statusText(await status())).toMatch(/cannot complete while so few report: 2 keys reported from v2/);
  await report(20, { version: "v2", pass: false });
  const { revision } = await state();
  expect(await Promise.all([look(1), look(1)])).toEqual([null, null]);
  expect([await look(1), (await state()).revision, await served()]).toEqual([null, revision + 1, ["v1"]]);

  expect(await status()).toMatchObject({
    live: "v1",
    canary: null,
    deliveries: [{ step: "onRollback", version: "v1" }],
    pastCanaries: [{ outcome: "rolled-back", endedBy: "evidence", counts: { new: { outcomes: 22 } } }],
  });
  const reason = expect.stringContaining("In production v2 did worse than v1: score 100.0% on 40 keys");
  expect(await api.get("/api/patches")).toMatchObject([{ status: "rolled-back", reason }]);
  expect(await lastNotice()).toEqual({ event: "rollback", text: reason });
});

test("a canary keeps its terms, and ends by them at its deadline", async () => {
  const { promote, look, folder, status, lastNotice } = await open({ canary: { deadline: "1h" } });
  await promote({ "a.txt": "a\n" });
  folder.configure({ hooks, canary: { deadline: "2h", atDeadline: "rollback" } });
  expect([await look(1, HOUR / 2), await look(1, HOUR)]).toEqual([60_000, null]);
  expect(await lastNotice()).toMatchObject({ event: "canary", text: expect.stringContaining("everyone gets it") });
  await promote({ "b.txt": "b\n" });
  expect([await look(1, 9 * HOUR), (await status()).live]).toEqual([null, "v3"]);
  await look(2, 2 * HOUR);
  expect(await status()).toMatchObject({ live: "v2", pastCanaries: [{ endedBy: "deadline" }, { version: "v2" }] });
});

test("invariant 8: a promotion or a hand edit begins the canary anew, and a rollback goes to the stable version", async () => {
  const { promote, served, folder, project, api, status, hooksRun, lastNotice, state } = await open();
  await promote({ "a.txt": "a\n" });
  await promote({ "b.txt": "b\n" });
  expect(await served()).toEqual(["v1", "v3"]);
  folder.write("agent/note.txt", "mine\n");
  await syncAndTell(project, await readSources(project), () => {});
  expect([await served(), (await lastNotice()).event]).toEqual([["v1", "v4"], "canary"]);
  expect(new Set((await state()).canaries.map(({ salt }) => salt)).size).toBe(3);

  expect(await api.ok("POST", "/api/rollback", {})).toMatchObject({ live: "v1", rolledBack: ["p1", "p2"] });
  const { pastCanaries } = await status();
  expect(pastCanaries.map(({ outcome }) => outcome)).toEqual(["rolled-back", "superseded", "superseded"]);
  expect(pastCanaries[0].reason).toMatch(/hand edits in v4 went with it.*ratchet rollback v4/);
  expect([await served(), hooksRun()]).toEqual([["v1"], ["onRollback v1"]]);
});

test("invariant 4: force, a revert and a rollback to another version reach everyone at once, on a person's word", async () => {
  const { promote, served, api, status, hooksRun } = await open();
  await promote({ "a.txt": "a\n" });
  await promote({ "fix.txt": "fix\n" }, { promoted: false });
  expect(await api.ok("POST", "/api/patches/p2/promote", { force: true })).toMatchObject({ live: "v3", canary: null });
  expect(await served()).toEqual(["v3"]);
  await promote({ "b.txt": "b\n" });
  await api.ok("POST", "/api/rollback", { patch: "p1" });
  expect(await served()).toEqual(["v5"]);
  await promote({ "c.txt": "c\n" });
  await api.ok("POST", "/api/rollback", { version: "v1" });
  expect([await served(), hooksRun()]).toEqual([["v1"], ["onPromote v3", "onRollback v5", "onRollback v1"]]);
  expect((await status()).pastCanaries).toMatchObject(Array(3).fill({ outcome: "overruled", endedBy: "person" }));
});

test("new failures start a cycle that says why, but not in a pause, a canary, a cool-down or past the day's budget", async () => {
  const config = { trigger: { failures: 5, coolDown: "1h" }, proposer: { command: "true" } };
  const { report, project, api, status, folder, promote, lastNotice, state } = await open(config);
  const pull = (later = 2 * HOUR) => pullTrigger(project, Date.now() + later);
  await report(9, { pass: false });
  await promote({ "a.txt": "a\n" });
  await report(9, { pass: true });
  await report(4, { pass: false });
  expect((await status()).trigger).toMatchObject({ newFailures: 4, met: null });
  await report(1, { score: 0 });
  expect([await pull(), (await status()).trigger.held]).toEqual(["idle", "The canary of v2 is still running."]);
  await api.ok("POST", "/api/canary/complete", {});
  expect(await pull(0)).toBe("idle");
  expect(statusText(await status())).toMatch(/trigger +Production reported 5 failures.*Cooling down until/s);
  await api.ok("PUT", "/api/schedule", { cron: "@yearly" });
  await api.ok("POST", "/api/schedule/pause", {});
  expect(await pull()).toBe("idle");
  await api.ok("DELETE", "/api/schedule");

  folder.configure({ ...config, budget: { perDay: { trials: 1 } } });
  const { revision } = await state();
  expect([await pull(), await pull(), (await state()).revision]).toEqual(["skipped", "skipped", revision + 1]);
  expect((await lastNotice()).text).toMatch(/triggered cycle failed to start.*perDay/);
  folder.configure(config);
  expect([await pull(), await pull()]).toEqual(["started", "idle"]);
  const reason = "Production reported 5 failures since c1 began, and trigger.failures is 5.";
  expect(await api.get("/api/cycles/c2")).toMatchObject({
    scheduled: false,
    notes: [reason],
    trigger: { kind: "failures", reason },
  });
  expect((await status()).trigger).toMatchObject({ newFailures: 0, held: null, last: { cycle: "c2", reason } });
});

test("a failure rate that has risen by more than chance starts a cycle", async () => {
  const { report, project, promote, api } = await open({
    canary: undefined,
    trigger: { rise: "5%", coolDown: "1ms" },
    proposer: { command: "true" },
  });
  await report(50, { pass: true });
  await promote({ "a.txt": "a\n" }, { promoted: false });
  await report(4, { pass: true });
  await report(2, { pass: false });
  expect(await pullTrigger(project)).toBe("idle");
  await report(10, { pass: false });
  expect(await pullTrigger(project)).toBe("started");
  expect((await api.get("/api/cycles/c2")).notes[0]).toMatch(/rose to 75.0% of 16 outcomes .* from 0.0% of 50/);
});

test.each(Object.entries(CLIENTS))(
  "the %s client draws as the server does, tags a request, and follows a canary to its end",
  async (_, openClient) => {
    const { api, promote, versionFor } = await canaryRig();
    const client = openClient();
    await client.start({ url: api.url, cacheDir: folderWith({}), refreshMs: 20 });
    expect((await client.get("ann")).version).toBe("v1");
    await promote({ "new.txt": "two\n" });
    const keys = ["a b&c=d", "名前", "😀", 42, ...Array.from({ length: 30 }, (_, index) => `user-${index}`)];
    await until(async () => (await client.versions(keys)).includes("v2"), "the canary");
    const versions = await client.versions(keys);
    expect(versions).toEqual(await Promise.all(keys.map(versionFor)));
    expect([new Set(versions).size, await client.versions([null, ""])]).toEqual([2, ["v1", "v1"]]);

    const key = keys.findLast((_, index) => versions[index] === "v2");
    const attributes = { "ratchet.version": "v2", "ratchet.key": String(key) };
    expect(await client.get(key)).toMatchObject({ files: { "new.txt": "two\n" }, attributes });
    expect(await client.report({ pass: false })).toBe(true);
    expect((await api.get("/api/canary")).canary).toMatchObject({ keyed: true, counts: { new: { outcomes: 1 } } });
    expect((await client.get("名前")).headers["ratchet-key"]).toBe(sha256("名前"));

    await api.ok("POST", "/api/canary/abort", {});
    await until(async () => !(await client.versions(keys)).includes("v2"), "the rollback");
    expect(await client.errors()).toEqual([]);
  },
);
