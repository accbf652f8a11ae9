import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { createMeter } from "../../activities/lab/meter.ts";
import { openSqlite } from "../../adapters/store/sqlite.ts";
import { createStore } from "../../adapters/store/store.ts";
import { ledgerProblems } from "../../core/audit.ts";
import { treeHash } from "../../core/tree.ts";

async function open(file = undefined) {
  const dir = mkdtempSync(join(tmpdir(), "ratchet-store-"));
  const path = file ?? join(dir, "store.db");
  const db = await openSqlite(path);
  onTestFinished(() => db.destroy().then(() => rmSync(dir, { recursive: true })));
  return { db, path, store: createStore(db) };
}

const nextVersion = ({ versions }) => [
  { type: "version-made", version: { name: `v${versions.size + 1}`, tree: "t", origin: "edit", patches: [] } },
];
const usage = (usd) => ({ usd, inputTokens: 1, outputTokens: 1 });

test("invariant 7: a decision is made once for its key, and on the newest state when writers race", async () => {
  const first = await open();
  const second = await open(first.path);
  const keys = ["a", "b", "c", "d"];
  await Promise.all([first, second].flatMap(({ store }) => keys.map((key) => store.ledger.decide(key, nextVersion))));
  expect([...(await second.store.ledger.state()).versions.keys()]).toEqual(["v1", "v2", "v3", "v4"]);
  expect(ledgerProblems(await first.store.ledger.entries())).toEqual([]);
});

test("the ledger refuses to be changed", async () => {
  const { db, store } = await open();
  await store.ledger.decide("a", nextVersion);
  await expect(sql`update ledger set key = 'b'`.execute(db)).rejects.toThrow("append-only");
  await expect(sql`delete from ledger`.execute(db)).rejects.toThrow("append-only");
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
  await sql`update blobs set content = x'01' where length(content) = 4`.execute(db);
  await expect(store.blobs.getTree(treeHash(tree))).rejects.toThrow("altered");
});

test("a finished trial is never replaced, and an error is", async () => {
  const { store } = await open();
  const ref = { tree: "a", case: "k", repeat: 0 };
  const put = (status, score) =>
    store.trials.put(
      {
        ...ref,
        id: "t1",
        context: "x",
        scope: "c1",
        caseId: "k",
        split: "train",
        status,
        score,
        ending: null,
        reason: "a\0b",
        usage: usage(0),
        ms: 1,
      },
      { output: status },
    );
  await put("error", null);
  expect([
    (await store.trials.results("x", ["a"], ["c2"]))(ref),
    (await store.trials.results("x", ["a"], ["c1"]))(ref).status,
  ]).toEqual([undefined, "error"]);
  await put("fail", 0);
  await put("pass", 1);
  expect(await store.trials.get("t1")).toMatchObject({
    trial: { status: "fail", reason: "a\ufffdb" },
    trace: { output: "fail" },
  });
});

test("invariant 6: reservations from two connections stop at the limit", async () => {
  const first = await open();
  const second = await open(first.path);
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
  const { db, path } = await open();
  await sql`insert into migrations values (99)`.execute(db);
  await expect(openSqlite(path)).rejects.toThrow(/format 99.*Upgrade Ratchet/);
});
