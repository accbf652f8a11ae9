import { existsSync, rmSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readSuite } from "../../activities/suite.ts";
import { syncFolder } from "../../activities/sync.ts";
import { tryLock } from "../../adapters/file-lock.ts";
import { openProject } from "../../adapters/project.ts";
import { PASSWORD, startPostgres } from "../support/postgres.ts";
import { csv, makeProject, tickets } from "../support/project.ts";

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.close());

const pointAt = (folder, url, more = "") => folder.write(".env", `RATCHET_DATABASE_URL=${url}\n${more}`);

async function using(folder, use = async ({ shared }) => shared) {
  const project = await openProject(folder.path("ratchet.yaml"));
  try {
    return await use(project);
  } finally {
    await project.close();
  }
}
const sync = (folder) => using(folder, async (project) => syncFolder(project, await readSuite(project)));

test("history in SQLite moves to an empty database, and no later mistake with the variable hides it", async () => {
  const folder = makeProject();
  await sync(folder);
  const url = postgres.newUrl();
  pointAt(folder, url);
  const host = tryLock(folder.path(".ratchet/host.lock"));
  await expect(using(folder)).rejects.toThrow("while a host is using it");
  host.release();

  const { stdout, stderr } = await folder.run("versions", "--json");
  expect(JSON.parse(stdout)).toMatchObject([{ version: "v1", live: true }]);
  expect(stderr).toMatch(/^Copied this project's history from .*store.db to PostgreSQL/);
  expect(stderr + folder.read(".ratchet/database.json")).not.toContain(PASSWORD);
  expect(await using(folder)).toBe(true);

  pointAt(folder, "");
  await expect(using(folder)).rejects.toThrow(/history is in PostgreSQL.*RATCHET_DATABASE_URL is not set/);
  pointAt(folder, postgres.newUrl());
  await expect(using(folder)).rejects.toThrow("which does not hold it");

  // Back in SQLite, the history forks.
  pointAt(folder, "");
  rmSync(folder.path(".ratchet/database.json"));
  folder.write("agent/rules.txt", "invoice billing\n");
  expect((await sync(folder)).live.name).toBe("v2");
  pointAt(folder, url);
  await expect(using(folder)).rejects.toThrow("hold different histories");
});

test("a fresh clone joins its database, and another agent is refused", async () => {
  const url = postgres.newUrl();
  const [first, clone, otherCases, otherFiles] = [
    {},
    { "cases.csv": csv(tickets(60, 30)), "agent/rules.txt": "edited\n" },
    { "cases.csv": csv(tickets(60, 1000)) },
    { "agent/agent.sh": null, "agent/rules.txt": null, "agent/main.py": "" },
  ].map((files) => makeProject({ files }));
  for (const folder of [first, clone, otherCases, otherFiles]) pointAt(folder, url);
  await sync(first);
  expect([".ratchet/database.json", ".ratchet/store.db"].map((file) => existsSync(first.path(file)))).toEqual([
    true,
    false,
  ]);

  await expect(using(otherCases)).rejects.toThrow(/another agent's history: it has no case in common/);
  await expect(using(otherFiles)).rejects.toThrow(/another agent's history: it has no harness file in common/);
  expect((await sync(clone)).live.name).toBe("v2");
  pointAt(otherCases, url, "RATCHET_SAME_AGENT=1");
  expect(await using(otherCases)).toBe(true);
});
