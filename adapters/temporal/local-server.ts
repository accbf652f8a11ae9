import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { RatchetError } from "../../core/errors.ts";
import { clip, oneLine } from "../../core/format.ts";
import { findProgram } from "../programs/find.ts";
import { kill } from "../sandbox/reaper.ts";

const START_WITHIN_MS = 60_000;

// The shell outlives neither side: it kills the server when its stdin closes, which happens however its parent ends,
// and it exits when the server does. The server's file is in WAL mode, so it needs no clean shutdown.
const TETHER = `exec 3<&0; "$@" </dev/null 3<&- & server=$!
{ read -r _ <&3; kill -9 "$server"; } 2>/dev/null & watcher=$!
wait "$server"; kill "$watcher" 2>/dev/null; wait`;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

function accepts(port: number): Promise<boolean> {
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

/** Temporal's development server, on loopback, keeping its state in `file`. */
export async function startLocalServer(file: string) {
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
    if (child.exitCode === null && Date.now() < deadline) continue;
    await stop();
    throw new RatchetError(
      `Temporal's local server did not start: ${clip(oneLine(stderr), 400) || "it gave no reason"}. ` +
        `If ${file} is damaged, delete it: it holds only progress. Or set TEMPORAL_ADDRESS to a server of your own.`,
    );
  }
  return { address: `127.0.0.1:${port}`, group: child.pid, exited, stop };
}
