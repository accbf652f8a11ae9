// Opens every page of the dashboard over HTTP, and again after each of some new ledger entries.
// Usage: node bench/scale/browse.mjs CONFIG
import { randomUUID } from "node:crypto";
import { openLog } from "../../dist/adapters/log.js";
import { openProject } from "../../dist/adapters/project.js";
import { startApi } from "../../dist/service/http/server.js";
import { report } from "./report.mjs";

const ROUNDS = 10;
const PAGES = "overview patches patches/p1 versions versions/v2 diff?from=v1&to=v2 weaknesses traces cycles cycles/c1";

Object.assign(process.env, { RATCHET_TOKEN: "" });
const project = await openProject(process.argv[2]);
const log = openLog(project.stateDir);
const api = await startApi(project, { host: "127.0.0.1", port: 0, log, ready: async () => undefined });
await fetch(`${api.url}/healthz`);

await report(async () => {
  for (let round = 0; round < ROUNDS; round++) {
    for (const page of PAGES.split(" ")) {
      const response = await fetch(`${api.url}/api/pages/${page}`);
      const body = await response.text();
      if (!response.ok) throw new Error(`${page} answered ${response.status}: ${body}`);
    }
    await project.store.ledger.decide(randomUUID(), () => [{ type: "cycle-reported", cycle: "c1" }]);
  }
});
await api.close();
await project.close();
