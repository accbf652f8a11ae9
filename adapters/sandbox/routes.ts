import { isIPv4, type Socket } from "node:net";
import type { HostPort } from "../../core/config/sandbox.ts";
import { HOSTNAME } from "./etc.ts";

/** A connection to `address` and `port` in the sandbox is carried to `host` and `port` as this machine knows them. */
export interface Route extends HostPort {
  address: string;
  /** Takes the connection, which is then not carried anywhere. */
  accept?: (socket: Socket) => void;
}

/** A harness that opens connections without end must not use up this process's descriptors. */
export const MAX_CONNECTIONS = 256;

/** Each name gets a loopback address of its own, so that a client needs no proxy and TLS stays end to end. */
export function routesFor(wanted: HostPort[]): Route[] {
  const names = [...new Set(wanted.map(({ host }) => host))];
  const routes = new Map<string, Route>();
  for (const { host, port } of wanted) {
    const number = names.indexOf(host) + 1;
    const own = `127.77.${Math.floor(number / 250)}.${(number % 250) + 1}`;
    const address = isIPv4(host) ? host : host === "localhost" ? "127.0.0.1" : own;
    if (!routes.has(`${address}:${port}`)) routes.set(`${address}:${port}`, { address, host, port });
  }
  return [...routes.values()];
}

export function trialRoutes({ gatewayPort, allowHosts = [] }: { gatewayPort: number; allowHosts?: HostPort[] }) {
  return routesFor([{ host: "127.0.0.1", port: gatewayPort }, ...allowHosts]);
}

export function hostsFile(routes: Route[]): string {
  const named = routes.filter(({ host }) => !isIPv4(host) && host !== "localhost");
  const lines = new Set(named.map(({ address, host }) => `${address} ${host}\n`));
  return `${[...lines].join("")}127.0.0.1 localhost ${HOSTNAME}\n`;
}

/** JavaScript that runs in a new network namespace, and makes the addresses of `routes` its own. */
export const ADD_ADDRESSES = `
for (const address of new Set(routes.map((route) => route.address))) {
  if (address.startsWith("127.")) continue;
  const env = { ...process.env, PATH: process.env.PATH + ":/usr/sbin:/sbin" };
  const ip = require("child_process").spawnSync("ip", ["address", "add", address + "/32", "dev", "lo"], { env });
  if (ip.status === 0) continue;
  console.error("sandbox.allowHosts names the address " + address + ", which takes the program ip: " +
    (ip.error ? "install iproute2, or use a host name" : ip.stderr));
  process.exit(1);
}`;
