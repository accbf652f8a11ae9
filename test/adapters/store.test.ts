import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { sql } from "kysely";
import Libsql from "libsql";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { createMeter } from "../../activities/lab/meter.ts";
import { copyStore } from "../../adapters/store/copy.ts";
import { MIGRATIONS } from "../../adapters/store/migrations.ts";
import { openPostgres } from "../../adapters/store/postgres.ts";
import { openSqlite } from "../../adapters/store/sqlite.ts";
import { createStore } from "../../adapters/store/store.ts";
import { ledgerProblems } from "../../core/audit.ts";
import { treeHash } from "../../core/tree.ts";
import { seeded } from "../properties/seeded.ts";
import { freePort, PASSWORD, startPostgres } from "../support/postgres.ts";
import { until } from "../support/project.ts";
import { chat, importer, jsonl, otlp, user } from "../support/trace-import.ts";

const dir = mkdtempSync(join(tmpdir(), "ratchet-store-"));
let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(async () => {
  rmSync(dir, { recursive: true });
  await postgres?.close();
});

function backEnd(name, connect, newPlace) {
  async function open(place = newPlace()) {
    const db = await connect(place);
    onTestFinished(() => db.destroy());
    return { db, place, store: createStore(db) };
  }
  return { name, connect, newPlace, open };
}
let files = 0;
const SQLITE = backEnd("SQLite", openSqlite, () => join(dir, `${++files}.db`));
const POSTGRES = backEnd("PostgreSQL", openPostgres, () => postgres.newUrl());

const nextVersion = ({ versions }) => [
  { type: "version-made", version: { name: `v${versions.size + 1}`, tree: "t", origin: "edit", patches: [] } },
];
const usage = (usd) => ({ usd, inputTokens: 1, outputTokens: 1 });
const REF = { tree: "a", case: "k", repeat: 0 };
const trialOf = (changes) => ({
  ...{ ...REF, id: "t1", context: "x", scope: "c1", caseId: "k", split: "train" },
  ...{ status: "pass", score: 1, ending: null, reason: "", usage: usage(0), ms: 1, ...changes },
});
const treeOf = (count) =>
  new Map(
    Array.from({ length: count }, (_, n) => [
      `f${n}`,
      { content: Buffer.from([0, n % 256, n >> 8]), executable: false },
    ]),
  );
const placing = (count, split) => (stored) => ({
  changes: new Map(Array.from({ length: count }, (_, n) => [`k${n}`, { split }]).filter(([key]) => !stored.has(key))),
});

const TRACES = {
  chats: jsonl(
    ...Array.from({ length: 75 }, (_, n) => chat(n, { reward: n % 2, timestamp: `2025-06-${10 + (n % 5)}T00:00:00Z` })),
  ),
  "turns\0": jsonl(
    ...[1, 2].map((at) => otlp(`t${at}`, at, "No, that's wrong \0".repeat(99), `é${at}`, { "session.id": "s" })),
  ),
  prompt: jsonl({ messages: [{ role: "system", content: "Be brief.\0".repeat(99) }, user("Hi")] }),
};

describe.each([SQLITE, POSTGRES])("$name", ({ open, connect }) => {
  test("trials are counted from any instant, whoever adds, moves or removes them", async () => {
    const { store, db } = await open();
    const { browse, trials } = store;
    for (const n of [1, 2, 3]) await trials.put(trialOf({ id: `t${n}`, repeat: n, context: `x${n % 2}` }), {});
    const changes = await browse.changes();
    await trials.put(trialOf({ id: "t1" }), {});
    expect(await browse.changes()).toBe(changes);
    for (const [id, time] of Object.entries({ t1: "18:45", t2: "18:15", t3: "19:00" }))
      await db
        .updateTable("trials")
        .set({ at: `2020-01-01T${time}:00.000Z` })
        .where("id", "=", id)
        .execute();
    const since = (...times) => Promise.all(times.map((time) => browse.countSince(`2020-01-01T${time}:00.000Z`)));
    expect(await since("18:00", "18:30", "19:00", "20:00")).toEqual([3, 2, 1, 0]);
    expect((await browse.allTrials().next()).value.map(({ id }) => id)).toEqual(["t2", "t1", "t3"]);
    expect(await browse.contexts()).toEqual(["x0", "x1"]);
    expect(await browse.trialsIn({ context: "x1", tree: "a", first: 2, last: 3 })).toMatchObject([{ id: "t3" }]);
    await db.deleteFrom("trials").where("context", "=", "x1").execute();
    expect([(await store.spentSince("")).trials, (await browse.changes()) > changes]).toEqual([1, true]);
  });

  test("traces are imported once, also by two at a time, and are merged, joined and filtered", async () => {
    const { store, place } = await open();
    const { read, all, imported } = importer(store.imported);
    const both = await Promise.all([read(TRACES), importer((await open(place)).store.imported).read(TRACES)]);
    expect(both[0].imported + both[1].imported).toBe(78);
    const revision = await imported.revision();
    expect(await read(TRACES)).toMatchObject({ imported: 0, updated: 0, duplicates: 78 });
    expect(await imported.revision()).toBe(revision);
    expect(await read({ late: jsonl(otlp("t2", 3, "Bye", "Bye")) })).toMatchObject({ updated: 1 });
    expect(await imported.revision()).not.toBe(revision);
    expect(await imported.ranked({ top: 1, signals: ["misalignment"] })).toMatchObject([{ turns: 2 }]);
    const day = (n) => Date.parse(`2025-06-${n}`);
    const filters = [
      {},
      { outcomes: ["pass"] },
      { since: day(11), until: day(13) },
      { source: "prom" },
      { source: "%" },
    ];
    expect(await Promise.all(filters.map(imported.count))).toEqual([77, 37, 30, 1, 0]);
    expect((await all()).find(({ source }) => source === "prompt:1").steps[0].text).toBe("Be brief.\0".repeat(99));
  });

  test("invariant 7: a decision is made once for its key, and on the newest state when writers race", async () => {
    const first = await open();
    const second = await open(first.place);
    const keys = ["a", "b", "c", "d"];
    await Promise.all([first, second].flatMap(({ store }) => keys.map((key) => store.ledger.decide(key, nextVersion))));
    expect([...(await second.store.ledger.state()).versions.keys()]).toEqual(["v1", "v2", "v3", "v4"]);
    expect(ledgerProblems(await first.store.ledger.entries())).toEqual([]);
  });

  test("the ledger refuses to be changed", async () => {
    const { db, store } = await open();
    await store.ledger.decide("a", nextVersion);
    await expect(db.updateTable("ledger").set({ key: "b" }).execute()).rejects.toThrow("append-only");
    await expect(db.deleteFrom("ledger").execute()).rejects.toThrow("append-only");
  });

  test("a tree comes back byte for byte, and an altered file is noticed", async () => {
    const { db, store } = await open();
    const tree = new Map([
      ["bin/run", { content: Buffer.from([0, 255, 13, 10]), executable: true }],
      ["empty", { content: Buffer.alloc(0), executable: false }],
      ["007", { content: Buffer.from("007"), executable: false }],
    ]);
    expect(await store.blobs.putTree(tree)).toBe(treeHash(tree));
    expect(await store.blobs.getTree(treeHash(tree))).toEqual(tree);
    await db
      .updateTable("blobs")
      .set({ content: Buffer.from("x") })
      .where(sql`length(content)`, "=", 4)
      .execute();
    await expect(store.blobs.getTree(treeHash(tree))).rejects.toThrow("altered");
  });

  test("a finished trial is never replaced, and an error is", async () => {
    const { store } = await open();
    const put = (status, score) => store.trials.put(trialOf({ status, score, reason: "a\0b" }), { output: status });
    await put("error", null);
    expect([
      (await store.trials.results("x", ["a"], ["c2"]))(REF),
      (await store.trials.results("x", ["a"], ["c1"]))(REF).status,
    ]).toEqual([undefined, "error"]);
    await put("fail", 0);
    await put("pass", 1);
    expect(await store.trials.get("t1")).toMatchObject({
      trial: { status: "fail", reason: "a\ufffdb" },
      trace: { output: "fail" },
    });
  });

  test("results are those in the table, whatever another process did to it and whatever its clock says", async () => {
    const { store, place } = await open();
    const other = await open(place);
    const REFS = ["a", "b"].flatMap((tree) => [0, 1, 2].map((repeat) => ({ ...REF, tree, repeat })));
    const idOf = ({ tree, repeat }) => tree + repeat;
    const put = (changes) => (ref) => other.store.trials.put(trialOf({ ...ref, id: idOf(ref), ...changes }), {});
    const CHANGES = [
      put({ ending: "answered" }),
      put({ status: "fail", score: 0, ending: "crashed" }),
      put({ status: "error", score: null }),
      (ref) => other.store.trials.reopenIfAllCrashed("x", ref.tree, 2),
      (ref) => other.db.deleteFrom("trials").where("id", "=", idOf(ref)).execute(),
    ];
    const change = fc.tuple(fc.constantFrom(...CHANGES), fc.constantFrom(...REFS), fc.constantFrom(1, 1, 0, -5));
    const found = (results) => REFS.map((ref) => results(ref));
    const look = ({ trials }) => trials.results("x", ["a", "b"], "all");
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());

    await fc.assert(
      fc.asyncProperty(fc.array(change, { maxLength: 3 }), async (changes) => {
        const earlier = await look(store);
        const then = structuredClone(found(earlier));
        for (const [make, ref, tick] of changes) {
          vi.setSystemTime(Date.now() + tick);
          // The look in between meets the change half-way.
          await Promise.all([make(ref), tick === 0 && look(store)]);
        }
        expect(found(await look(store))).toEqual(found(await look(createStore(other.db))));
        expect(found(earlier)).toEqual(then);
      }),
      seeded(120),
    );
  });

  test.each([0, 1, 2])(
    "results are those of a restored table, to which %i more trials came than it lost",
    async (more) => {
      const { store, db } = await open();
      const put = (repeat) => store.trials.put(trialOf({ id: `t${repeat}`, repeat }), {});
      const stored = async () => {
        const results = await store.trials.results("x", ["a"], []);
        return [0, 1, 2, 3, 4].filter((repeat) => results({ ...REF, repeat }));
      };
      vi.useFakeTimers({ toFake: ["Date"] });
      onTestFinished(() => void vi.useRealTimers());
      await put(0);
      const counts = await db.selectFrom("trial_hours").selectAll().execute();
      await put(1);
      expect(await stored()).toEqual([0, 1]);

      await db.deleteFrom("trials").where("id", "=", "t1").execute();
      await db.deleteFrom("trial_hours").execute();
      await db.insertInto("trial_hours").values(counts).execute();
      vi.setSystemTime(Date.now() + 1);
      const added = [2, 3, 4].slice(0, more + 1);
      for (const repeat of added) await put(repeat);
      expect(await stored()).toEqual([0, ...added]);
    },
  );

  test("a process that outlives a restore neither answers from the lost ledger nor adds to it", async () => {
    const { store, db, place } = await open();
    for (const key of ["a", "b"]) await store.ledger.decide(key, nextVersion);
    await db.transaction().execute(async (tx) => {
      await sql`alter table ledger rename to replaced`.execute(tx);
      await sql`create table ledger as select * from replaced where revision = 1`.execute(tx);
    });
    await expect(store.ledger.decide("c", nextVersion)).rejects.toThrow("Ledger entry 2 is gone or has changed");

    const fresh = (await open(place)).store;
    expect((await fresh.ledger.decide("d", nextVersion)).revision).toBe(2);
    await expect(store.ledger.state()).rejects.toThrow("start it again");
  });

  test("a ledger and splits of several pages are read whole", async () => {
    const { store, db } = await open();
    const events = JSON.stringify([{ type: "cancel-asked" }]);
    const rows = Array.from({ length: 1001 }, (_, n) => ({
      revision: n + 1,
      key: `k${n}`,
      at: "",
      events,
      hash: `h${n}`,
    }));
    await db.insertInto("ledger").values(rows).execute();
    const [entries, state] = await Promise.all([store.ledger.entries(), store.ledger.state()]);
    expect([entries.map(({ key }) => key), state.cancelledAt]).toEqual([rows.map(({ key }) => key), 1001]);

    await store.splits.update(placing(4097, "holdout"));
    const moved = { split: "train", moved: { from: "holdout", why: "it was shown" } };
    await store.splits.update(() => ({ changes: new Map([["k7", moved]]) }));
    expect([(await store.splits.all()).size, await store.splits.moved()]).toEqual([4097, new Map([["k7", moved]])]);
  });

  test("a trial is not read again because others were added", async () => {
    const { store, db } = await open();
    const look = () => store.trials.results("x", ["a"], []);
    await store.trials.put(trialOf({}), {});
    await db.updateTable("trials").set({ at: "2020-01-01T00:00:00.000Z" }).execute();
    const first = (await look())(REF);
    await store.trials.put(trialOf({ id: "t2", repeat: 1 }), {});
    const later = await look();
    expect([later(REF) === first, later({ ...REF, repeat: 1 }).id]).toEqual([true, "t2"]);
  });

  test("invariant 6: reservations from two connections stop at the limit", async () => {
    const first = await open();
    const second = await open(first.place);
    const granted = await Promise.all(
      Array.from({ length: 30 }, (_, index) => [first, second][index % 2].store.spend.reserve("c1", 0.1, 1)),
    );
    expect(granted.filter(Boolean)).toHaveLength(10);
    expect((await first.store.spentBy("c1", true)).usd).toBe(1);
  });

  test("a call waits for money that those in flight will give back", async () => {
    const { store } = await open();
    const meter = createMeter(store, "c1", 1);
    const call = async () => {
      const reservation = await meter.reserve(0.6);
      await reservation?.settle(usage(0.1));
      return Boolean(reservation);
    };
    expect(await Promise.all(Array.from({ length: 7 }, call))).toEqual([true, true, true, true, true, false, false]);
    expect(await store.spend.of("c1")).toMatchObject({ usd: 0.5, reservedUsd: 0 });
  });

  test("a store from a newer release is refused, not misread", async () => {
    const { db, place } = await open();
    await db.insertInto("migrations").values({ version: 99 }).execute();
    await expect(connect(place)).rejects.toThrow(/format 99.*Upgrade Ratchet/);
  });

  test("invariant 6: a call waits for another worker's money, and not for a dead worker's", async () => {
    const { db, place, store } = await open();
    const theirs = await createMeter((await open(place)).store, "c1", 1).reserve(0.6);
    expect(await store.spend.prospect("c1", 0.6, 1)).toBe("later");
    const waiting = createMeter(store, "c1", 1).reserve(0.6);
    await theirs.settle(usage(0.1));
    await (await waiting).settle(usage(0.1));

    await store.spend.reserve("c1", 0.6, 1, "killed");
    const hopeless = createMeter(store, "c1", 1).reserve(0.6);
    await db.updateTable("leases").set({ until: 0 }).execute();
    expect(await hopeless).toBeUndefined();
    expect(await store.spend.of("c1")).toMatchObject({ usd: 0.2, reservedUsd: 0.6 });
  });

  test("invariant 6: a reservation that is sent twice counts once, and large sums stay exact", async () => {
    const { store } = await open();
    for (const _ of [1, 2]) expect(await store.spend.reserve("c1", 6000, 10_000, "call")).toBe(true);
    for (const _ of [1, 2]) await store.spend.settle("c1", 6000, usage(5000.000000001), "call");
    expect(await store.spend.of("c1")).toEqual({ ...usage(5000.000000001), reservedUsd: 0, ms: 0 });
    expect(await store.spend.totalUsd()).toBe(5000.000000001);
  });

  test("spentSince counts trials, and money that is paid or reserved, from an instant on", async () => {
    const { db, store } = await open();
    expect(await store.spentSince("2000-01-01T00:00:00.000Z")).toEqual({ usd: 0, trials: 0 });
    await store.spend.settle("old", 0, usage(5));
    await store.trials.put(trialOf({ id: "t0" }), {});
    for (const table of ["spend", "trials"])
      await db.updateTable(table).set({ at: "2001-01-01T00:00:00.000Z" }).execute();
    await store.spend.settle("c1", 0, usage(0.25));
    await store.spend.reserve("c2", 0.5, 1);
    await store.trials.put(trialOf({}), {});
    expect(await store.spentSince("2001-01-01T00:00:00.001Z")).toEqual({ usd: 0.75, trials: 1 });
    expect(await store.spentSince("2001-01-01T00:00:00.000Z")).toEqual({ usd: 5.75, trials: 2 });
  });

  test("trials are summed up, and those of a tree that always crashed are reopened", async () => {
    const { store } = await open();
    const answered = trialOf({ ending: "answered", score: 0.1, ms: 3, repeat: 1_000_000_001, usage: usage(1e-7) });
    await store.trials.put(answered, {});
    await store.trials.put(trialOf({ id: "t2", tree: "b", status: "fail", score: 0, ending: "crashed" }), {});
    expect(await store.trials.someAnswered("x")).toEqual([answered]);
    expect(await store.trials.average("x")).toEqual({ inputTokens: 1, outputTokens: 1, ms: 3, usd: 1e-7 });
    expect(await store.trials.highestRepeat("x", "a")).toBe(1_000_000_001);
    expect((await store.trials.results("x", [], []))(REF)).toBeUndefined();
    await store.trials.reopenIfAllCrashed("x", "b", 10);
    expect((await store.trials.get("t2")).trial).toMatchObject({ status: "error", score: null });
  });

  test("of several that swap a mark at once, one succeeds", async () => {
    const first = await open();
    const stores = [first.store, (await open(first.place)).store];
    for (const round of ["a", "b"]) {
      const from = await first.store.marks.get("m");
      const won = await Promise.all([0, 1, 2, 3].map((n) => stores[n % 2].marks.swap("m", from, round + n)));
      expect(won.filter(Boolean)).toHaveLength(1);
      expect(await first.store.marks.get("m")).toBe(round + won.indexOf(true));
    }
  });

  test("each trial of a batch goes to one lane, and stays with it when another worker takes the lane over", async () => {
    const first = await open();
    const second = await open(first.place);
    const claimAll = (store, lane) => Promise.all([0, 1, 2, 3, 4, 5].map(store.claims.forLane("b", lane)));
    const [zero, one] = await Promise.all([claimAll(first.store, 0), claimAll(second.store, 1)]);
    expect(zero).toEqual(one.map((mine) => !mine));
    expect(await claimAll(first.store, 1)).toEqual(one);
  });

  test("more splits and files than one statement can carry are stored", async () => {
    const { store } = await open();
    await store.splits.update(placing(17_000, "train"));
    expect((await store.splits.all()).size).toBe(17_000);
    expect(await store.blobs.getTree(await store.blobs.putTree(treeOf(300)))).toEqual(treeOf(300));
  });
});

test("a store in format 1 opens with all that it held", async () => {
  const file = SQLITE.newPlace();
  const old = new Libsql(file);
  for (const statement of MIGRATIONS[0]) old.exec(statement);
  old.exec(`create table migrations (version integer primary key); insert into migrations values (1);
    insert into spend values ('c1', 250000000, 0, 7, 8, 9); insert into splits values ('k', 'holdout', null, null);
    insert into trials values ('t', 'x', 'a', 'k', 0, 'c0', 'k', 'train', 'pass', 1, null, '', 0, 0, 0, 0, '2020-01-01T00:00:00.000Z')`);
  old.close();
  const { store } = await SQLITE.open(file);
  await store.spend.settle("c1", 0, usage(0.25));
  expect(await store.spentBy("c1")).toEqual({ usd: 0.5, inputTokens: 8, outputTokens: 9, ms: 9, trials: 0 });
  expect((await store.splits.all()).get("k").split).toBe("holdout");
  expect(await store.marks.swap("m", undefined, "1")).toBe(true);
  expect((await store.spentSince("2020-01-01T00:00:00.000Z")).trials).toBe(1);
});

describe("on a server", () => {
  const { open, newPlace } = POSTGRES;

  test("invariant 2: processes that start at once make one store, and place each case once", async () => {
    const place = newPlace();
    const stores = await Promise.all([0, 1, 2, 3].map(async () => (await open(place)).store));
    const placed = await Promise.all(
      stores.map((store, n) => store.splits.update(placing(50, n % 2 ? "train" : "holdout"))),
    );
    expect(placed.map(({ changes }) => changes.size).sort()).toEqual([0, 0, 0, 50]);
  });

  test("the store keeps clear of other programs' tables, and its ledger cannot be truncated", async () => {
    await postgres.query("create table public.migrations (name text)");
    await (await open(postgres.url)).store.ledger.decide("a", nextVersion);
    await expect(postgres.query("truncate ratchet.ledger")).rejects.toThrow("append-only");
    await expect(open(`${postgres.url}?schema=public`)).rejects.toThrow("another program's tables");
  });

  test("a SQLite store is copied whole, and only into an empty one", async () => {
    const [from, to] = [await SQLITE.open(), await open()];
    await from.store.ledger.decide("a", nextVersion);
    await from.store.splits.update(placing(2500, "holdout"));
    await from.store.trials.put(trialOf({ score: 1 / 3 }), { output: "é\0" });
    await from.store.spend.settle("c1", 0, usage(12.5));
    const tree = await from.store.blobs.putTree(treeOf(45));
    await importer(from.store.imported).read(TRACES);
    expect([await copyStore(from.db, to.db), await copyStore(from.db, to.db)]).toEqual([true, false]);
    const contents = ({ ledger, splits, trials, spentBy, blobs }) =>
      Promise.all([ledger.entries(), splits.all(), trials.get("t1"), spentBy("c1"), blobs.getTree(tree)]);
    expect(await contents(to.store)).toEqual(await contents(from.store));
    expect((await to.store.spentSince("")).trials).toBe(1);
    const [copied, original] = [importer(to.store.imported), importer(from.store.imported)];
    expect(await copied.all()).toEqual(await original.all());
    expect(await copied.read({ late: jsonl(otlp("t2", 3, "Bye", "Bye")) })).toMatchObject({ imported: 0, updated: 1 });
  });

  test("invariant 7: work that a restart of the server cuts off is done once", async () => {
    const { place, store } = await open();
    const impatient = await openPostgres(place, 0);
    onTestFinished(() => impatient.destroy());
    const meter = createMeter(store, "c1", 1000);
    let [calls, busy] = [0, true];
    const work = [0, 1, 2, 3].map(async () => {
      while (busy) {
        const id = `t${++calls}`;
        await (await meter.reserve(1)).settle(usage(0.001));
        await store.trials.put(trialOf({ id }), {});
        await store.ledger.decide(id, nextVersion);
      }
    });
    await until(() => calls > 10);
    await postgres.stop();
    const refusal = await createStore(impatient)
      .ledger.state()
      .catch((error) => error.message);
    await postgres.start();
    busy = false;
    await Promise.all(work);
    expect(refusal).toMatch(/^PostgreSQL at 127.0.0.1:\d+\/postgres \(schema s\d+\) cannot be reached/);
    expect(await store.spentBy("c1", true)).toMatchObject({ usd: calls / 1000, trials: calls });
    expect((await store.ledger.state()).versions.size).toBe(calls);
  });

  test("a URL that does not work is refused with its fix, and without its password", async () => {
    const { url } = postgres;
    const fixes = [
      [url.replace(PASSWORD, `${PASSWORD}x`), "Correct the user and the password"],
      [url.replace(/postgres$/, "missing"), "Create the database"],
      [url.replace(/:\d+\//, `:${await freePort()}/`), "Start it"],
      [url.replace(PASSWORD, `12/${PASSWORD}`), "percent-encode"],
      [url.replace(PASSWORD, `#${PASSWORD}`), "percent-encode"],
      [url.replace("postgres:", "mysql:"), "not a PostgreSQL URL"],
      [`${url}?schema=a"b`, "small letters"],
    ];
    for (const [wrong, fix] of fixes) {
      const { message, exitCode } = await openPostgres(wrong).catch((error) => error);
      expect([message, exitCode]).toEqual([expect.stringContaining(fix), expect.any(Number)]);
      expect(message).not.toContain(PASSWORD);
    }
  });
});
