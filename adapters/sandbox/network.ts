import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { connect, type Server, type Socket } from "node:net";
import { messageOf } from "../../core/errors.ts";
import { notStarted, START_LIMIT_MS } from "./launch.ts";
import { kill } from "./reaper.ts";
import { ADD_ADDRESSES, MAX_CONNECTIONS, type Route } from "./routes.ts";

/** A network namespace with nothing in it but the routes' ports, and a mount namespace. It serves one run at a time. */
export interface Network {
  /** The options with which nsenter joins it. */
  enter: string[];
  /** Below this path, this process sees the files as they are mounted there. */
  root: string;
  /** Ends the connections of the run that used it. */
  reset(): void;
  close(): void;
}

// Runs once in the new namespace and hands its listeners over. With no TIME_WAIT, a port that one run served on is
// free for the next. The setting belongs to the namespace, and a container may refuse it. The end of stdin tells
// it that the owner died: Node's "disconnect" event is not reliable while a handle is in flight.
const FOUNDER = `
try { require("fs").writeFileSync("/proc/sys/net/ipv4/tcp_max_tw_buckets", "0"); } catch {}
process.stdin.on("close", () => process.exit()).resume();
const routes = JSON.parse(process.argv[1]);
${ADD_ADDRESSES}
routes.forEach(({ address, port }, index) => {
  const server = require("net").createServer();
  server.listen(port, address, () => process.send({ pid: process.pid, index }, server));
});`;

/**
 * A relay inside each run would cost more than most runs. Here the listener lives in the namespace but belongs to
 * this process, whose open descriptors alone keep the namespace alive: there is no holder process to outlive it.
 */
export function openNetwork(bwrap: string, routes: Route[], mounts: string[]): Promise<Network> {
  const capabilities = ["--cap-add", "CAP_NET_ADMIN", "--cap-add", "CAP_NET_BIND_SERVICE"];
  // With any other id, `--dev` makes bubblewrap end up in a second user namespace, from which the rest cannot be joined.
  const user = ["--unshare-user", "--uid", "0", "--gid", "0"];
  const options = [...user, "--unshare-net", ...capabilities, "--dev-bind", "/", "/", ...mounts];
  const founder = spawn(bwrap, [...options, process.execPath, "-e", FOUNDER, JSON.stringify(routes)], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ["pipe", "ignore", "pipe", "ipc"],
  });

  return new Promise((resolve, reject) => {
    let network: Network | undefined;
    let said = "";
    const listeners = new Map<Server, Route>();
    const stop = () => founder.pid && kill(-founder.pid);
    const timer = setTimeout(stop, START_LIMIT_MS);
    founder.stderr?.on("data", (chunk) => (said += chunk));
    founder.once("error", (error) => (said += error.message));
    founder.on("message", ({ pid, index }: { pid: number; index: number }, listener: Server) => {
      listeners.set(listener, routes[index] as Route);
      if (listeners.size < routes.length) return;
      try {
        network = adopt(pid, listeners);
      } catch (error) {
        said += messageOf(error);
      }
      kill(pid);
    });
    founder.once("close", (code, signal) => {
      clearTimeout(timer);
      if (network) return resolve(network);
      for (const listener of listeners.keys()) listener?.close();
      reject(notStarted(said.trim() || `${bwrap} ended with ${signal ?? code}`));
    });
  });
}

function adopt(founder: number, listeners: Map<Server, Route>): Network {
  const fds = ["ns/user", "ns/net", "ns/mnt", "root"].map((name) => openSync(`/proc/${founder}/${name}`, "r"));
  const sockets = new Set<Socket>();

  for (const [listener, { host, port, accept }] of listeners) {
    listener.unref().on("error", () => {});
    listener.on("connection", (inside) => {
      if (sockets.size >= 2 * MAX_CONNECTIONS) return void inside.destroy();
      inside.allowHalfOpen = true;
      if (accept) return accept(keep(inside));
      const outside = connect({ host, port, allowHalfOpen: true });
      relay(inside, outside);
      relay(outside, inside);
    });
  }

  function keep(socket: Socket): Socket {
    sockets.add(socket);
    return socket.setNoDelay().on("close", () => sockets.delete(socket));
  }
  function relay(from: Socket, to: Socket): void {
    keep(from)
      .on("error", () => to.destroy())
      .pipe(to);
  }
  function reset(): void {
    for (const socket of sockets) socket.destroy();
  }

  // Named through /proc rather than inherited, so that the harness never holds them.
  const [user, net, mount, root = ""] = fds.map((fd) => `/proc/${process.pid}/fd/${fd}`);
  return {
    enter: [`--user=${user}`, `--net=${net}`, `--mount=${mount}`, "--preserve-credentials"],
    root,
    reset,
    close() {
      reset();
      for (const listener of listeners.keys()) listener.close();
      for (const fd of fds) closeSync(fd);
    },
  };
}
