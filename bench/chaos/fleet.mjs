import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram } from "../../dist/adapters/programs/find.js";
import { accepts, freePort } from "../../dist/adapters/temporal/local-server.js";
import { PATIENCE_MS, within } from "./waiting.mjs";

export const freeAddress = async () => `127.0.0.1:${await freePort()}`;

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
