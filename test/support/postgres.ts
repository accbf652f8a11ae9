import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { provide } from "../../adapters/programs/find.ts";
import { onPath } from "../../adapters/programs/on-path.ts";

const DEBIAN = "/usr/lib/postgresql";
const OPEN_CACHE = "/var/cache/ratchet-tests";
const PROGRAM = {
  name: "postgres",
  title: "PostgreSQL, to test its store",
  condaPackage: "postgresql",
  advice: "Install it with `apt install postgresql` or `brew install postgresql`.",
};
export const PASSWORD = "s3cret-pa55word";

const isRoot = process.getuid() === 0;
const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));

/** From conda-forge. PostgreSQL refuses to run as root, and `nobody` cannot enter root's own cache. */
export async function installPostgres() {
  const { RATCHET_CACHE_DIR } = process.env;
  if (isRoot) process.env.RATCHET_CACHE_DIR = OPEN_CACHE;
  try {
    const bin = dirname(await provide(PROGRAM));
    if (bin.startsWith(`${OPEN_CACHE}/`)) chmodSync(dirname(dirname(bin)), 0o755);
    return bin;
  } finally {
    if (RATCHET_CACHE_DIR === undefined) delete process.env.RATCHET_CACHE_DIR;
    else process.env.RATCHET_CACHE_DIR = RATCHET_CACHE_DIR;
  }
}

async function findPostgres() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  const files = [...versions.map((version) => join(DEBIAN, version, "bin", "postgres")), onPath("postgres")];
  const found = files.find((file) => file && existsSync(file));
  return found ? dirname(realpathSync(found)) : installPostgres();
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

// The server ends when its stdin closes, so a test run that is killed leaves none behind.
const TETHER = `exec 3<&0; "$@" </dev/null 3<&- & server=$!
{ read -r _ <&3; kill -INT "$server"; } & wait "$server"`;

/** A real server of its own on loopback. Each `newUrl()` is an empty store. */
export async function startPostgres(bin = undefined) {
  bin ??= await findPostgres();
  const dir = mkdtempSync(join(tmpdir(), "ratchet-postgres-"));
  const user = isRoot ? { uid: idOf("-u"), gid: idOf("-g") } : {};
  if (isRoot) chownSync(dir, user.uid, user.gid);
  const options = { ...user, cwd: dir, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  const setup = `echo ${PASSWORD} > password && "$0" -D data -U ratchet -A scram-sha-256 --pwfile password -E UTF8 -N`;
  execFileSync("/bin/sh", ["-c", setup, join(bin, "initdb")], { ...options, stdio: "pipe" });
  const port = await freePort();
  const url = `postgres://ratchet:${PASSWORD}@127.0.0.1:${port}/postgres`;

  async function query(text) {
    const client = new pg.Client(url).on("error", () => {});
    try {
      await client.connect();
      return (await client.query(text)).rows;
    } finally {
      await client.end();
    }
  }

  let stop = async () => {};
  async function start() {
    const args = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
    const child = spawn("/bin/sh", ["-c", TETHER, "sh", join(bin, "postgres"), ...args], {
      ...options,
      stdio: ["pipe", "ignore", "pipe"],
    });
    let said = "";
    child.stderr.on("data", (chunk) => {
      said = (said + chunk).slice(-2000);
    });
    const exited = once(child, "exit");
    stop = async () => void (await Promise.all([child.stdin.destroy(), exited]));
    while (!(await query("select 1").catch(() => undefined))) {
      if (child.exitCode !== null) throw new Error(`PostgreSQL did not start: ${said}`);
      await sleep(50);
    }
  }
  await start();

  let schemas = 0;
  return {
    bin,
    url,
    newUrl: () => `${url}?schema=s${++schemas}`,
    query,
    start,
    stop: () => stop(),
    async close() {
      await stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
