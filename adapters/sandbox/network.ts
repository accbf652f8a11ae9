import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { connect, type Server, type Socket } from "node:net";
import { messageOf } from "../../core/errors.ts";
import { notStarted, START_LIMIT_MS } from "./launch.ts";
import { kill } from "./reaper.ts";

/** A network namespace with nothing in it but the gateway's port. It serves one run at a time. */
export interface Network {
  /** The options with which nsenter joins it. */
  enter: string[];
  /** Ends the connections of the run that used it. */
  reset(): void;
  close(): void;
}

// Runs once in the new namespace and hands its listener over. With no TIME_WAIT, a port that one run served on is
// free for the next. The setting belongs to the namespace, and a container may refuse it. The end of stdin tells
// it that the owner died: Node's "disconnect" event is not reliable while a handle is in flight.
const FOUNDER = `
try { require("fs").writeFileSync("/proc/sys/net/ipv4/tcp_max_tw_buckets", "0"); } catch {}
process.stdin.on("close", () => process.exit()).resume();
const server = require("net").createServer();
server.listen(Number(process.argv[1]), "127.0.0.1", () => process.send(process.pid, server));`;

/**
 * A relay inside each run would cost more than most runs. Here the listener lives in the namespace but belongs to
 * this process, whose open descriptors alone keep the namespace alive: there is no holder process to outlive it.
 */
export function openNetwork(bwrap: string, port: number): Promise<Network> {
  const options = ["--unshare-user", "--unshare-net", "--cap-add", "CAP_NET_ADMIN", "--dev-bind", "/", "/"];
  const founder = spawn(bwrap, [...options, process.execPath, "-e", FOUNDER, String(port)], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "pipe", "ipc"],
  });

  return new Promise((resolve, reject) => {
    let network: Network | undefined;
    let said = "";
    const stop = () => founder.pid && kill(-founder.pid);
    const timer = setTimeout(stop, START_LIMIT_MS);
    founder.stderr?.on("data", (chunk) => (said += chunk));
    founder.once("error", (error) => (said += error.message));
    founder.once("message", (pid: number, listener: Server) => {
      try {
        network = adopt(pid, listener, port);
      } catch (error) {
        listener?.close();
        said += messageOf(error);
      }
      kill(pid);
    });
    founder.once("close", (code, signal) => {
      clearTimeout(timer);
      if (network) resolve(network);
      else reject(notStarted(said.trim() || `${bwrap} ended with ${signal ?? code}`));
    });
  });
}

function adopt(founder: number, listener: Server, port: number): Network {
  const user = openSync(`/proc/${founder}/ns/user`, "r");
  const net = openSync(`/proc/${founder}/ns/net`, "r");
  const sockets = new Set<Socket>();

  listener.unref();
  // A harness that opens connections without end must not use up this process's descriptors.
  listener.maxConnections = 256;
  listener.on("error", () => {});
  listener.on("connection", (inside) => {
    inside.allowHalfOpen = true;
    const outside = connect({ host: "127.0.0.1", port, allowHalfOpen: true });
    relay(inside, outside);
    relay(outside, inside);
  });

  function relay(from: Socket, to: Socket): void {
    sockets.add(from);
    from.setNoDelay().pipe(to);
    from.on("error", () => to.destroy()).on("close", () => sockets.delete(from));
  }
  function reset(): void {
    for (const socket of sockets) socket.destroy();
  }

  // Named through /proc rather than inherited, so that the harness never holds them.
  const held = `/proc/${process.pid}/fd`;
  return {
    enter: [`--user=${held}/${user}`, `--net=${held}/${net}`, "--preserve-credentials"],
    reset,
    close() {
      reset();
      listener.close();
      closeSync(user);
      closeSync(net);
    },
  };
}
