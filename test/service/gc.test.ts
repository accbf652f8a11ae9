import { appendFileSync, existsSync, mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { withDatabase } from "../../adapters/store/reopen.ts";
import { showText } from "../../cli/text/show.ts";
import { gcText } from "../../cli/text/upkeep.ts";
import { trialId } from "../../core/trial.ts";
import { removeOldCheckouts } from "../../service/follow-up/checkouts.ts";
import { LOG_BYTES } from "../../service/gc/files.ts";
import { keepCollecting } from "../../service/gc/unattended.ts";
import { gc } from "../../service/gc.ts";
import { rollback } from "../../service/rollback.ts";
import { show } from "../../service/show.ts";
import { trainingData } from "../../service/training.ts";
import { tryTurn } from "../../service/turn.ts";
import { verify } from "../../service/verify.ts";
import { serveApi } from "../support/api-client.ts";
import { folderWith } from "../support/folder-with.ts";
import { startPostgres } from "../support/postgres.ts";
import { makeProject, until } from "../support/project.ts";
import { assistant, chat, importer, jsonl, traceProject, user } from "../support/trace-import.ts";
import { DAY, isolate, noise, upkeepRig } from "../support/upkeep-rig.ts";

const later = (days) => Date.now() + days * DAY;
const select = (project, table) => withDatabase(project, (db) => db.selectFrom(table).selectAll().execute());
const backdate = (project) =>
  withDatabase(project, (db) => db.updateTable("trials").set({ at: "2020-01-01T00:00:00.000Z" }).execute());

/** Trials of an `eval`, each with a trace of 3 KB. */
async function evaluate({ store }, from, count, bytes = 3000) {
  for (let repeat = from; repeat < from + count; repeat++) {
    const ref = { tree: "a", case: "k", repeat };
    const place = { id: trialId("x", ref), context: "x", scope: "command:1", caseId: "k", split: "train" };
    const result = { status: "pass", score: 1, ending: "answered", reason: "", ms: 1 };
    const trial = { ...ref, ...place, ...result, usage: { usd: 0, inputTokens: 0, outputTokens: 0 } };
    await store.trials.put(trial, { input: "q", calls: [], output: "a", stderr: noise(bytes) });
  }
}

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.close());

describe.each([
  ["SQLite", () => undefined],
  ["PostgreSQL", () => postgres.newUrl()],
])("on %s", (_name, newUrl) => {
  test("invariant 7: after gc no trial runs again, and verify, replay, show, export and rollback give what they gave", async () => {
    const rig = await upkeepRig(["inert", "good", "good"], newUrl());
    const { project } = rig;
    const { store } = project;
    const { read, all } = importer(store.imported);
    const prompt = { role: "system", content: noise(800) };
    const logged = (text, more) => ({ messages: [prompt, user(text), assistant("I do not know.")], ...more });
    await read({ "mined.jsonl": jsonl(logged("Where is my parcel?", { feedback: "thumbs_down" })) });
    expect([await rig.run(), await rig.run()]).toEqual(["no-improvement", "promoted"]);
    await read({ "unread.jsonl": jsonl(logged("What time is it?")) });
    const [mined, unread] = await all();
    const lookalike = JSON.stringify({ trials: [{ tree: "a".repeat(64), case: "b", repeat: 0 }] });
    const tree = await store.blobs.putTree(
      new Map([["x.json", { content: Buffer.from(lookalike), executable: false }]]),
    );

    async function answers() {
      const rows = [];
      for await (const row of (await trainingData(project, "rewards")).rows) rows.push(row);
      const { evidence } = await show(project, "w1");
      const ids = ["p1", "p2", "v2", "c1", "w1", mined.id, ...evidence.flatMap(({ trial }) => trial ?? [])];
      const shown = await Promise.all(ids.map((id) => show(project, id)));
      const replays = [await rig.replay("c1"), await rig.replay("c2")];
      expect(replays).toMatchObject(Array(2).fill({ ok: true, unchecked: 0 }));
      const spent = await store.spentSince(new Date(later(-1)).toISOString());
      return {
        rows,
        shown,
        replays,
        spent,
        trials: await select(project, "trials"),
        marks: (await select(project, "marks")).filter(({ key }) => key !== "lease:gc"),
      };
    }
    const before = await answers();
    expect(before.rows).toHaveLength(2);

    const unasked = await gc(project, {}, later(400));
    expect(unasked.removed).toMatchObject({ trialTraces: { count: 0 }, importedTraces: { count: 0 } });
    expect(unasked.removed.batches.count).toBeGreaterThan(3);
    expect(gcText(unasked)).toContain("To prune old ones, add --keep");
    expect((await gc(project, { keep: "30d" }, later(29))).removed.trialTraces.count).toBe(0);
    const dry = await gc(project, { keep: "30d", dryRun: true }, later(31));
    const real = await gc(project, { keep: "30d" }, later(31));
    expect(real.removed).toEqual(dry.removed);
    expect(real.removed).toMatchObject({
      trialTraces: { count: 20 },
      importedTraces: { count: 1 },
      batches: { count: 0 },
    });
    expect(real.store.after).toBeLessThan(real.store.before - real.removed.trialTraces.bytes / 2);

    expect(await answers()).toEqual(before);
    expect((await store.blobs.getTree(tree)).size).toBe(1);
    expect(await verify(project)).toMatchObject({ problems: [], pruned: 20, certificates: 1 });
    const { id } = before.trials.find(({ split }) => split === "holdout");
    expect(showText(await show(project, id))).toMatch(/trace was pruned by ratchet gc on \d{4}-.*result is kept/);
    await expect(show(project, unread.id)).rejects.toThrow(/when `ratchet gc` prunes it/);

    await rollback(project, {});
    await gc(project, { keepSize: "1KB" }, later(31));
    await rig.run();
    expect((await store.ledger.state()).cycles.get("c3").mined.weaknesses).toEqual(["w1"]);
    expect(rig.ran).toEqual([...new Set(rig.ran)]);

    await withDatabase(project, async (db) => {
      const { trace } = await db.selectFrom("traces").select("trace").where("trial", "=", id).executeTakeFirst();
      await db
        .updateTable("traces")
        .set({ trace: trace.replace("(pruned)", "yes") })
        .where("trial", "=", id)
        .execute();
    });
    expect(await rig.problems()).toEqual([expect.stringContaining(`Trial ${id} has another trace`)]);
  });

  test("under a size limit, repeated work adds only its results to the disk", async () => {
    isolate(newUrl());
    const { project, read } = await traceProject();
    const sizes = [];
    for (let round = 0; round < 6; round++) {
      await evaluate(project, round * 20, 20, 20_000);
      const logs = Array.from({ length: 20 }, (_, n) => ({
        id: `${round}-${n}`,
        messages: [user(noise(20_000)), assistant("ok")],
      }));
      await read({ [`${round}.jsonl`]: jsonl(...logs) });
      const { kept, store } = await gc(project, { keepSize: "1MB" }, later(1));
      expect(kept.others.bytes).toBeLessThanOrEqual(2 ** 20);
      sizes.push(store.after);
    }
    // A round stores 800 KB.
    expect((sizes[5] - sizes[2]) / 3).toBeLessThan(40_000);
    expect(
      (await project.store.trials.get(trialId("x", { tree: "a", case: "k", repeat: 119 }))).trace.pruned,
    ).toBeUndefined();
  });

  test("a pull does not bring a pruned trace back as new traffic, and an import by hand brings it back", async () => {
    isolate(newUrl());
    const { project, read, imported } = await traceProject();
    const pulled = (...numbers) => read({ out: jsonl(...numbers.map((n) => chat(n))) }, { came: "new" });
    await pulled(1, 2);
    await gc(project, { keep: "30d" }, later(40));
    expect([await imported.count(), await select(project, "traffic")]).toEqual([0, []]);
    expect(await pulled(1, 2, 3)).toMatchObject({ imported: 1, duplicates: 2 });
    expect(await read({ "by-hand.jsonl": jsonl(chat(1)) })).toMatchObject({ imported: 1 });
    expect(await select(project, "traffic")).toHaveLength(1);
  });
});

test("a cycle beside gc ends as it would have, and can be replayed", async () => {
  const rig = await upkeepRig(["inert", "good"]);
  await rig.run();
  await evaluate(rig.project, 0, 5);
  await backdate(rig.project);
  let outcome: string | undefined;
  const running = rig.run().then((ended) => {
    outcome = ended;
  });
  while (!outcome)
    await Promise.race([
      running,
      gc(rig.project, { keepSize: "1KB" }).then(() => new Promise((go) => setTimeout(go, 30))),
    ]);
  await until(() => gc(rig.project).then(Boolean, () => false));
  expect(outcome).toBe("promoted");
  expect(await rig.replay("c2")).toMatchObject({ ok: true, unchecked: 0 });
  expect(await verify(rig.project)).toMatchObject({ problems: [], pruned: 5 });
});

test("gc that is killed leaves a sound store, and the next run finishes, also on a store that cannot shrink in steps", async () => {
  isolate();
  const folder = makeProject();
  const { project } = await serveApi(folder);
  await evaluate(project, 0, 1);
  const ids = Array.from(
    { length: 3000 },
    (_, n) => `('${trialId("x", { tree: "a", case: "k", repeat: n + 1 })}', ${n + 1})`,
  );
  folder.query(`insert into trials select column1, context, tree, case_hash, column2, scope, case_id, split, status, score,
      ending, reason, usd, input_tokens, output_tokens, ms, '2020-01-01T00:00:00.000Z' from trials, (values ${ids});
    insert into traces select id, (select trace from traces) from trials where repeat > 0; pragma auto_vacuum = none; vacuum`);
  const pruned = () => folder.query(`select count(*) as n from traces where length(trace) < 500`)[0].n;
  const { child, done } = folder.start("gc", "--keep", "1d");
  await until(pruned, "the first step");
  child.kill("SIGKILL");
  await done;
  expect(await verify(project)).toMatchObject({ problems: [], trials: 3001, pruned: pruned() });

  await gc(project, { keep: "1d" });
  expect(pruned()).toBe(3000);
  expect(statSync(folder.path(".ratchet/store.db")).size).toBeLessThan(3000 * 1000);
});

test("the API and serve prune under the config's limits, the dashboard says so, and a wrong limit is refused", async () => {
  isolate();
  const folder = makeProject({ config: { gc: { keep: "30d" } } });
  const api = await serveApi(folder);
  await evaluate(api.project, 0, 2);
  await backdate(api.project);
  expect(await api.ok("POST", "/api/gc", { dryRun: true })).toMatchObject({
    keep: 30 * DAY,
    removed: { trialTraces: { count: 2 } },
  });
  expect((await api.ok("POST", "/api/gc", { keep: "100y" })).removed.trialTraces.count).toBe(0);
  for (const wrong of [{ keep: "30" }, { keep: "3m" }, { keepSize: "lots" }])
    expect(await api.call("POST", "/api/gc", wrong)).toMatchObject({
      status: 400,
      text: expect.stringContaining("such as"),
    });
  const turn = await tryTurn(api.project, "gc");
  expect((await api.call("POST", "/api/gc", {})).status).toBe(409);
  await turn.release();

  const [stop, logged] = [new AbortController(), []];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line)) });
  const collecting = keepCollecting(api.project, stop.signal, log, (line) => logged.push(line), {
    lookMs: 1,
    everyMs: DAY,
  });
  await until(() => logged.length);
  stop.abort();
  await collecting;
  expect(logged).toMatchObject([{ removed: { trialTraces: { count: 2 } } }]);
  const { trace } = await api.get(`/api/pages/traces/${trialId("x", { tree: "a", case: "k", repeat: 0 })}`);
  expect(trace).toMatchObject({
    status: "pass",
    steps: [],
    signals: [],
    pruned: expect.stringContaining("was pruned"),
  });
});

test("gc trims the log and clears old drafts, setups and Temporal's file, but nothing that is in use", async () => {
  isolate();
  const { project } = await traceProject();
  const at = (name) => join(project.stateDir, name);
  const setups = join(process.env.RATCHET_CACHE_DIR, "setups");
  const [old, fresh] = [
    [at("harness.git.1.tmp"), join(setups, "old")],
    [at("harness.git.2.tmp"), join(setups, "used")],
  ];
  for (const dir of [...old, ...fresh]) mkdirSync(dir, { recursive: true });
  for (const dir of old) utimesSync(dir, 1, 1);
  writeFileSync(at("host.log"), `${"x".repeat(LOG_BYTES)}last\n`);
  writeFileSync(at("temporal.db"), "x".repeat(5 * 2 ** 20));
  const exist = (...paths) => paths.map(existsSync);

  const { removed } = await gc(project, { dryRun: true });
  expect(removed).toMatchObject({
    log: { count: 1 },
    temporal: { count: 1 },
    drafts: { count: 1 },
    setups: { count: 1 },
  });
  expect(exist(...old, at("temporal.db"), at("host.log.1"))).toEqual([true, true, true, false]);
  const host = await tryTurn(project, "host");
  await gc(project);
  expect(exist(...old, ...fresh, at("temporal.db"))).toEqual([false, false, true, true, true]);
  appendFileSync(at("host.log"), "next\n");
  expect([statSync(at("host.log")).size, statSync(at("host.log.1")).size]).toEqual([5, LOG_BYTES]);
  await host.release();
  await gc(project);
  expect(existsSync(at("temporal.db"))).toBe(false);
});

test("failed deploys do not pile up, and never push out the checkout that is deployed", async () => {
  const names = ["9-v1", "1-v2", "2-v3", "3-v4", "4-v5", "5-v6", "6-v7", "7-v8"];
  const root = folderWith(
    Object.fromEntries(
      names.flatMap((name, n) => [
        [`${name}/pid`, "1"],
        [`${name}/exit`, n < 2 ? "0\n" : "1\n"],
      ]),
    ),
  );
  for (const [n, name] of names.entries()) utimesSync(join(root, name, "pid"), n + 1, n + 1);
  await removeOldCheckouts(root);
  expect(readdirSync(root).sort()).toEqual(["1-v2", ...names.slice(3)]);
});
