import { existsSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { sync } from "../../activities/baseline.ts";
import { cycleContext } from "../../activities/cycle-context.ts";
import { cutSearchShort, endCycle } from "../../activities/finish.ts";
import { takeSnapshot } from "../../activities/snapshot.ts";
import { updateFolder } from "../../adapters/folder/write.ts";
import { startLocalServer } from "../../adapters/temporal/local-server.ts";
import { reachTemporal } from "../../service/host/reach.ts";
import { withProject } from "../../service/project.ts";
import { freePort } from "../support/postgres.ts";
import { makeProject } from "../support/project.ts";

test("Temporal's local server starts on a file that a kill left half made", async () => {
  // The server takes any file that is there for a whole one.
  const { path } = makeProject({ files: { "temporal.db": "" } });
  const server = await startLocalServer(path("temporal.db"));
  await server.stop();
  expect([server.address, existsSync(path("temporal.db.new"))]).toEqual([expect.stringMatching(/:\d+$/), false]);
});

/** Opens the cycle c1, and gives the way to a step's context. */
async function beginCycle(project) {
  const snapshot = await takeSnapshot(project);
  const stored = await project.store.blobs.putJson(snapshot);
  const cycle = { id: "c1", request: { kind: "run" }, replay: false, snapshot: stored };
  await project.store.ledger.decide("start", () => [{ type: "cycle-started", cycle }]);
  return () => cycleContext({ project, snapshotOf: async () => snapshot }, "c1");
}

test("invariant 7: a cycle that starts from the top does not take up a search that was cut short", async () => {
  await withProject(makeProject().path("ratchet.yaml"), async (project) => {
    const now = await beginCycle(project);
    expect(await sync(await now())).toEqual({ search: true });
    await cutSearchShort(await now(), "The budget ran out.");
    expect(await sync(await now())).toEqual({ search: false });
  });
});

test("invariant 7: a host that takes over a cycle waits for a server that is away, until the cycle ends", async () => {
  await withProject(makeProject().path("ratchet.yaml"), async (project) => {
    await sync(await (await beginCycle(project))());
    const target = { options: { address: `127.0.0.1:${await freePort()}` }, namespace: "default" };
    const reach = (waits) => reachTemporal(project.store, target, waits).catch(({ message }) => message);
    const waiting = reach(true);
    expect(await reach(false)).toContain("cannot be reached");
    expect(await Promise.race([waiting, sleep(500, "waiting")])).toBe("waiting");
    await endCycle(project.store, "c1", { outcome: "cancelled", reason: "" });
    expect(await waiting).toContain("cannot be reached");
  });
});

test("the draft that a killed apply left is gone after the next", async () => {
  const { path, read } = makeProject({ files: { "folder/.ratchet-draft.swp": "ha" } });
  const tree = new Map([["a.txt", { content: Buffer.from("whole"), executable: false }]]);
  await updateFolder(path("folder"), new Map(), tree);
  expect([readdirSync(path("folder")), read("folder/a.txt")]).toEqual([["a.txt"], "whole"]);
});
