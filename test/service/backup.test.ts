import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openProject } from "../../adapters/project.ts";
import { isStore } from "../../adapters/store/backup.ts";
import { backup } from "../../service/backup.ts";
import { withProject } from "../../service/project.ts";
import { restore, restoreInPlace } from "../../service/restore.ts";
import { tryTurn } from "../../service/turn.ts";
import { verify } from "../../service/verify.ts";
import { startPostgres } from "../support/postgres.ts";
import { makeProject } from "../support/project.ts";
import { isolate, upkeepRig } from "../support/upkeep-rig.ts";

/** Runs a cycle that promotes, and calls `save` in the middle of its gate. */
async function promoteAround(rig, save) {
  const { trials } = rig.project.store;
  const { put } = trials;
  let held = 0;
  trials.put = async (trial, trace) => {
    await put(trial, trace);
    if (trial.split === "holdout" && ++held === 5) await save(rig.ran.length);
  };
  expect(await rig.run()).toBe("promoted");
  expect(await verify(rig.project)).toMatchObject({ ok: true });
}

const trialsIn = async (config) => (await withProject(config, verify)).trials;

test("a backup made in mid-cycle is restored over a later store, a damaged one or none", async () => {
  const rig = await upkeepRig(["good"]);
  const file = rig.folder.path("saved.db");
  let stored = 0;
  await promoteAround(rig, async (count) => {
    stored = count;
    await backup(rig.project, file);
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await backup(rig.project, rig.folder.path("later.db"));

  // A folder of its own, since no process may have the store open.
  const copy = makeProject();
  expect(await copy.json("restore", rig.folder.path("later.db"))).toMatchObject({
    ok: true,
    live: "v2",
    cancelled: null,
    replaced: null,
  });
  copy.write(".ratchet/temporal.db", "ahead");
  copy.write(".ratchet/deploys/99-v2/exit", "0\n");
  const restored = await copy.json("restore", file);
  expect(restored).toMatchObject({ ok: true, live: "v1", cancelled: "c1" });
  expect(
    ["temporal.db", "deploys/99-v2/exit", "harness.git/refs/tags/v2", "harness.git/refs/tags/v1"].map((name) =>
      existsSync(copy.path(`.ratchet/${name}`)),
    ),
  ).toEqual([false, false, false, true]);
  expect(await copy.json("restore", restored.replaced)).toMatchObject({ ok: true, live: "v2" });

  copy.write(".ratchet/store.db", "not a database, and long enough to be read as one");
  expect(await restore(copy.path("ratchet.yaml"), file)).toMatchObject({ ok: true, live: "v1" });
  expect(await trialsIn(copy.path("ratchet.yaml"))).toBe(stored);
});

test("backup and restore refuse what would lose something, and change nothing", async () => {
  isolate();
  const folder = makeProject({ files: { "notes.txt": "mine" } });
  const config = folder.path("ratchet.yaml");
  const project = await openProject(config);
  onTestFinished(project.close);
  const saving = (name) => expect(backup(project, folder.path(name))).rejects;
  await saving("agent/saved.db").toThrow(/in the harness folder/);
  await saving(".ratchet/store.db").toThrow(/would be lost with it/);
  await saving("notes.txt").toThrow(/is no earlier backup/);
  await saving("absent/saved.db").toThrow(/There is no folder/);
  for (const _ of [1, 2]) await backup(project, folder.path("saved.db"));
  await project.store.marks.swap("since", undefined, "the backup");

  const restoring = (name) => expect(restore(config, folder.path(name))).rejects;
  writeFileSync(folder.path("cut.db"), readFileSync(folder.path("saved.db")).subarray(0, 50_000));
  await restoring("cut.db").toThrow(/is damaged.*Nothing was changed/);
  await restoring("notes.txt").toThrow(/is no backup/);
  await restoring("absent.db").toThrow(/does not exist/);
  await restoring("saved.db").toThrow(/Another process has .* open/);
  const serving = await tryTurn(project, "serve");
  await restoring("saved.db").toThrow(/`ratchet serve` is running/);
  await expect(restoreInPlace(project)).rejects.toThrow(/`ratchet serve` is running/);
  await serving.release();
  expect([folder.read("notes.txt"), await project.store.marks.get("since")]).toEqual(["mine", "the backup"]);
});

test("what a killed backup left does not fail the next, which in a container has the same process id", async () => {
  isolate();
  const folder = makeProject({ files: { [`saved.db.${process.pid}.tmp`]: "half a backup" } });
  const { file } = await withProject(folder.path("ratchet.yaml"), (project) =>
    backup(project, folder.path("saved.db")),
  );
  expect(isStore(file)).toBe(true);
});

test("on PostgreSQL, a dump made in mid-cycle is restored by pg_restore and `restore --in-place`", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.close);
  const rig = await upkeepRig(["good"], postgres.newUrl());
  const [config, dump] = [rig.folder.path("ratchet.yaml"), rig.folder.path("saved.dump")];
  const tool = (name, ...args) => execFileSync(join(postgres.bin, name), args);
  await expect(backup(rig.project, dump)).rejects.toThrow(/`pg_dump --format=custom --schema=s1 --file=FILE URL`/);
  let stored = 0;
  await promoteAround(rig, (count) => {
    stored = count;
    tool("pg_dump", "--format=custom", "--schema=s1", `--file=${dump}`, postgres.url);
  });
  // A link to itself cannot be read, even by root. The URL is in the environment.
  symlinkSync(".env", rig.folder.path(".env"));
  expect(await verify(rig.project)).toMatchObject({ ok: true });
  rmSync(rig.folder.path(".env"));
  await expect(restore(config, dump)).rejects.toThrow(/pg_restore/);

  await postgres.query("alter schema s1 rename to replaced");
  tool("pg_restore", "--single-transaction", "--no-owner", `--dbname=${postgres.url}`, dump);
  expect((await withProject(config, verify)).problems.join()).toMatch(/has lost the entry/);
  expect(await withProject(config, restoreInPlace)).toMatchObject({ ok: true, live: "v1", cancelled: "c1" });
  await withProject(config, async ({ store }) => {
    expect((await store.spentSince("2000")).trials).toBe(stored);
    await postgres.query("delete from s1.trials where split = 'holdout'");
    expect((await store.spentSince("2000")).trials).toBe(stored - 5);
  });
  await expect(postgres.query("delete from s1.ledger")).rejects.toThrow(/append-only/);
});

test("verify does not call a store that is gone in order", async () => {
  const { code, stdout } = await makeProject().run("verify");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^There is no record to verify.*ratchet restore/)]);
});

test("a backup removes the old drafts of killed ones, and nothing else", async () => {
  isolate();
  const [old, fresh, other] = ["monday.db.1.ratchet-draft", "today.db.2.ratchet-draft", "notes.tmp"];
  const folder = makeProject({ files: { [old]: "half", [fresh]: "half", [other]: "mine" } });
  for (const name of [old, other]) utimesSync(folder.path(name), 0, 0);
  await withProject(folder.path("ratchet.yaml"), (project) => backup(project, folder.path("saved.db")));
  expect([old, fresh, other].map((name) => existsSync(folder.path(name)))).toEqual([false, true, true]);
  expect(isStore(folder.path("saved.db"))).toBe(true);
});
