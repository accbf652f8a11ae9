import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram } from "../../dist/adapters/programs/find.js";
import { PATIENCE_MS, within } from "./waiting.mjs";

export async function freeAddress() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

const accepts = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy())).on("error", () => resolve(false));
  });

/** A Temporal server that is not the host's, and a `ratchet worker`. Each is started again when it ends, as by systemd. */
export async function startFleet(project, address) {
  const port = address.split(":")[1];
  const temporal = await findProgram("temporal");
  const args = [
    ...["server", "start-dev", "--ip", "127.0.0.1", "--port", port, "--headless", "--log-level", "error"],
    ...["--db-filename", join(project.dir, "temporal.db"), "--sqlite-pragma", "journal_mode=WAL"],
    ...["--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000"],
  ];
  let stopping = false;

  function keep(start) {
    const kept = {};
    kept.ended = (async () => {
      for (; !stopping; await sleep(300)) {
        Object.assign(kept, start());
        await once(kept.child, "close");
      }
    })();
    return kept;
  }
  const server = keep(() => {
    const child = spawn(temporal, args, { stdio: "ignore", env: { HOME: process.env.HOME } });
    return { child, member: project.family.adopt(child.pid) };
  });
  await within(PATIENCE_MS, () => accepts(Number(port)));
  const worker = keep(() => project.start("worker"));

  return {
    server: () => server.member,
    worker: () => worker.member,
    /** A worker that does not drain and end is left for the check to find. */
    async stop() {
      await within(PATIENCE_MS, () => accepts(Number(port)));
      stopping = true;
      worker.child.kill("SIGTERM");
      await Promise.race([worker.ended, sleep(PATIENCE_MS, undefined, { ref: false })]);
      server.child.kill("SIGKILL");
    },
    abandon() {
      stopping = true;
    },
  };
}
