import { mkdirSync } from "node:fs";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { DiskFull, fullDiskBehind } from "../../adapters/disk.ts";
import { openLog } from "../../adapters/log.ts";
import { transact } from "../../adapters/store/dialect.ts";
import { openSqlite } from "../../adapters/store/sqlite.ts";
import { InputError, RatchetError } from "../../core/errors.ts";
import { withProject } from "../../service/project.ts";
import { makeProject } from "../support/project.ts";

test("a command that meets a full disk says so, and any other error stays as it is", async () => {
  const { path, dir } = makeProject();
  const noRoom = Object.assign(new Error("write failed"), { code: "ENOSPC" });
  const writing = withProject(path("ratchet.yaml"), () => Promise.reject(noRoom));
  await expect(writing).rejects.toThrow(/disk.* is full.*Free some space/);
  const quoting = "Cannot write (ENOSPC: no space left on device, write).";
  expect(fullDiskBehind(new RatchetError(quoting), [dir])).toBeInstanceOf(DiskFull);
  for (const other of [new InputError(quoting), new Error("disk I/O error"), undefined])
    expect(fullDiskBehind(other, [dir, path("absent")])).toBeUndefined();
});

test("a log that cannot be written stops no work", () => {
  const { path, dir } = makeProject();
  mkdirSync(path("host.log"));
  expect(() => openLog(dir).error("lost")).not.toThrow();
});

test("a transaction that finds the store full says so, keeps nothing, and can be made again", async () => {
  const { path, dir } = makeProject();
  const db = await openSqlite(path("store.db"));
  onTestFinished(() => db.destroy());
  const write = () =>
    transact(db, async (tx) => {
      await tx.insertInto("marks").values({ key: "small", value: "" }).execute();
      await tx
        .insertInto("marks")
        .values({ key: "large", value: "x".repeat(100_000) })
        .execute();
    });
  await sql`pragma max_page_count = 1`.execute(db);
  expect(fullDiskBehind(await write().catch((error) => error), [dir])?.message).toContain(`${dir} is full`);
  await sql`pragma max_page_count = 100000`.execute(db);
  await write();
});

test("the state folder ignores itself again after a crash has left its .gitignore empty", async () => {
  const { path, read } = makeProject({ files: { ".ratchet/.gitignore": "" } });
  await withProject(path("ratchet.yaml"), async () => {});
  expect(read(".ratchet/.gitignore")).toBe("*\n");
});
