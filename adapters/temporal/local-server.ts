import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { RatchetError } from "../../core/errors.ts";
import { clip, oneLine } from "../../core/format.ts";
import { throwIfFull } from "../disk.ts";
import { findProgram } from "../programs/find.ts";
import { kill } from "../sandbox/reaper.ts";
import { removeDatabase } from "../sqlite-files.ts";

const START_WITHIN_MS = 60_000;
/** A server may be killed as it starts, or find that another process has taken its port. */
const TRIES = 4;

// The shell outlives neither side: it kills the server when its stdin closes, which happens however its parent ends,
// and it exits when the server does. The server's file is in WAL mode, so it needs no clean shutdown.
const TETHER = `exec 3<&0; "$@" </dev/null 3<&- & server=$!
{ read -r _ <&3; kill -9 "$server"; } 2>/dev/null & watcher=$!
wait "$server"; kill "$watcher" 2>/dev/null; wait`;

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export function accepts(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(Boolean(socket.destroy())));
    socket.on("error", () => resolve(false));
  });
}

/** Ends what is left of a server that a killed host started. Ids are reused, so its command line must name our file. */
export async function clearLocalServer(group: number, file: string): Promise<void> {
  const { stdout } = await promisify(execFile)("ps", ["-Aww", "-o", "pgid=,args="], { maxBuffer: 2 ** 26 }).catch(
    () => ({ stdout: "" }),
  );
  const ours = stdout.split("\n").some((line) => Number.parseInt(line, 10) === group && line.includes(file));
  if (ours) kill(-group);
}

/** Gives the running server, or what it said when it would not start. */
async function tryToStart(file: string) {
  const port = await freePort();
  const args = [
    ...["server", "start-dev", "--ip", "127.0.0.1", "--port", String(port), "--headless", "--log-level", "error"],
    ...["--db-filename", file, "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL"],
    ...["--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000"],
  ];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  const child = spawn("/bin/sh", ["-c", TETHER, "sh", await findProgram("temporal"), ...args], {
    env,
    detached: true,
    stdio: ["pipe", "ignore", "pipe"],
  });
  let stderr = "";
  child.stderr.on("data", (chunk: Buffer) => {
    stderr = (stderr + chunk.toString()).slice(-4000);
  });
  const exited = once(child, "exit").then(() => {});
  const stop = () => {
    child.stdin.destroy();
    return exited;
  };

  for (const deadline = Date.now() + START_WITHIN_MS; !(await accepts(port)); await sleep(30)) {
    if (child.exitCode === null && child.signalCode === null && Date.now() < deadline) continue;
    await stop();
    return { said: clip(oneLine(stderr), 400) || "it gave no reason", hung: Date.now() >= deadline };
  }
  return { address: `127.0.0.1:${port}`, group: child.pid, exited, stop };
}

/**
 * Temporal's development server, on loopback, keeping its state in `file`. That is progress alone, so a file on which
 * the server does not start is replaced.
 */
export async function startLocalServer(file: string) {
  // The server makes its tables one by one, and only in a new file, so a kill in between would leave some out for good.
  const unfinished = `${file}.new`;
  const discard = () => {
    writeFileSync(unfinished, "");
    removeDatabase(file);
  };
  for (let tries = 1; ; tries++) {
    if (!existsSync(file) || existsSync(unfinished) || tries === TRIES) discard();
    const server = await tryToStart(file);
    if (server.address !== undefined) {
      rmSync(unfinished, { force: true });
      return server;
    }
    throwIfFull([dirname(file)]);
    if (tries === TRIES || server.hung) {
      throw new RatchetError(
        `Temporal's local server did not start: ${server.said}. ` +
          `Delete ${file} if it is there: it holds only progress. Or set TEMPORAL_ADDRESS to a server of your own.`,
      );
    }
  }
}
