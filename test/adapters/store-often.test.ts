import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { transactOften } from "../../adapters/store/often.ts";
import type { Database } from "../../adapters/store/schema.ts";
import { openSqlite } from "../../adapters/store/sqlite.ts";

const [NORMAL, FULL] = [1, 2];
const levelOf = async (db: Database) =>
  (await sql<{ synchronous: number }>`pragma synchronous`.execute(db)).rows[0]?.synchronous;

test("invariant 7: a frequent write is seen at once, and every other still waits for the disk", async () => {
  const dir = mkdtempSync(join(tmpdir(), "ratchet-often-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const [db, other] = [await openSqlite(join(dir, "store.db")), await openSqlite(join(dir, "store.db"))];
  const claim = (tx: Database, position: number) =>
    tx.insertInto("claims").values({ batch: "b", position, lane: 0 }).execute();

  const frequent = transactOften(db, (tx) => claim(tx, 1).then(() => levelOf(tx)));
  expect(await Promise.all([frequent, levelOf(db)])).toEqual([NORMAL, FULL]);
  await expect(transactOften(db, (tx) => claim(tx, 2).then(() => claim(tx, 1)))).rejects.toThrow(/UNIQUE/);
  expect(await levelOf(db)).toBe(FULL);
  await transactOften(db, (tx) => claim(tx, 3));
  expect(await other.selectFrom("claims").select("position").execute()).toEqual([{ position: 1 }, { position: 3 }]);
  await Promise.all([db.destroy(), other.destroy()]);
});
