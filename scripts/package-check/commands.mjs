import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { run } from "./run.mjs";

const PAGES = [
  "overview",
  "patches",
  "patches/p1",
  "versions",
  "versions/v2",
  "diff",
  "weaknesses",
  "traces",
  "cycles",
  "cycles/c1",
];

/** Gives the demo's config. */
export async function checkDemo({ ratchet, cwd, env }) {
  const demo = JSON.parse((await run([...ratchet, "demo", "--json"], { cwd, env })).stdout);
  assert.deepEqual([demo.cycles[0].outcome, demo.rollback.live, demo.live], ["promoted", "v1", "v2"]);
  const dir = join(cwd, demo.dir);
  const own = readdirSync(dir, { recursive: true }).filter((name) => !name.startsWith(".ratchet"));
  assert.deepEqual(
    own.filter((name) => !(statSync(join(dir, name)).mode & 0o200)),
    [],
    "The example can be edited.",
  );
  const config = join(dir, "ratchet.yaml");
  await run([...ratchet, "verify", "-c", config], { cwd, env });
  return config;
}

async function checkPages(url) {
  async function get(path, type) {
    const response = await fetch(new URL(path, url));
    assert.deepEqual([response.status, response.headers.get("content-type").split(";")[0]], [200, type], path);
    return response.text();
  }
  const assets = [...(await get("/", "text/html")).matchAll(/(?:src|href)="(\.\/[^"]+)"/g)].map(([, path]) => path);
  assert.ok(assets.length >= 2, "The page names its script and its styles.");
  for (const path of assets)
    assert.ok((await get(path, path.endsWith(".css") ? "text/css" : "text/javascript")).length > 1000, path);
  for (const page of PAGES) JSON.parse(await get(`/api/pages/${page}`, "application/json"));
  const status = JSON.parse(await get("/api/status", "application/json"));
  assert.deepEqual([status.live, status.version.certified], ["v2", true]);
  assert.ok((await get("/api/pages/versions/v2", "application/json")).includes(JSON.stringify(status.version.title)));
  assert.match(await get("/api/report.html", "text/html"), /<script/);
}

export async function checkView({ ratchet: [file, ...args], cwd, env }, config) {
  const flags = ["view", "--no-open", "--port", "0", "-c", config];
  const child = spawn(file, [...args, ...flags], { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  let said = "";
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        said += chunk;
        const found = /(http:\S+)\n/.exec(said);
        if (found) resolve(found[1]);
      });
    }
    closed.then(() => reject(new Error(`\`ratchet view\` ended: ${said}`)), reject);
  });
  try {
    await checkPages(url);
  } finally {
    // To the whole group, as Ctrl-C is.
    if (child.exitCode === null) process.kill(-child.pid, "SIGINT");
    await closed;
  }
  await assert.rejects(fetch(url), "Ctrl-C stops it.");
}
