import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, onTestFinished, vi } from "vitest";
import { packageFile } from "../../../adapters/package.ts";
import { findProgram } from "../../../adapters/programs/find.ts";
import { openSandbox } from "../../../adapters/sandbox/open.ts";
import type { Sandbox, SandboxOptions, SandboxRun } from "../../../adapters/sandbox/sandbox.ts";
import type { Tree } from "../../../core/tree.ts";
import { BUSYBOX } from "../../support/docker.ts";

export type Kind = Sandbox["kind"];
export const linux = process.platform === "linux";
export const hostKinds: Kind[] = linux ? ["bubblewrap", "process"] : ["process"];
export const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "ratchet-sandbox-test-")));

// A cache of the tests' own, so that no setup is found from an earlier run.
fs.mkdirSync(join(root, "cache/bin"), { recursive: true });
if (linux) fs.symlinkSync(await findProgram("bwrap"), join(root, "cache/bin/bwrap"));
process.env.RATCHET_CACHE_DIR = join(root, "cache");

/** Stands in for the gateway, and answers with what it is sent. */
const gateway = createHttpServer((request, response) => request.pipe(response));
await once(gateway.listen(0, "127.0.0.1"), "listening");
export const gatewayPort = (gateway.address() as AddressInfo).port;

afterAll(() => {
  gateway.close();
  fs.rmSync(root, { recursive: true });
});

export const optionsOf = (rest: Partial<SandboxOptions> = {}): SandboxOptions => ({
  gatewayPort,
  hidden: [],
  docker: { image: BUSYBOX },
  ...rest,
});

/** A sandbox for one test. */
export async function open(kind: Kind | "auto", options?: Partial<SandboxOptions>) {
  const sandbox = await openSandbox(kind, optionsOf(options));
  onTestFinished(() => sandbox.close());
  return (command: string, rest?: Partial<SandboxRun>) => sandbox.run(runOf(command, rest));
}

export function folderOf(files: Record<string, string>): string {
  const folder = fs.mkdtempSync(join(root, "folder-"));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text, { mode: 0o755 });
  }
  return folder;
}

/** A TCP server that speaks first, as a database may, and counts its callers. */
export async function greeter(greeting: string | ((caller: number) => string), host = "127.0.0.1") {
  const server = createServer((socket) => {
    state.callers++;
    socket
      .on("error", () => {})
      .end(`${typeof greeting === "string" ? greeting : greeting(state.callers)}\n`)
      .resume();
  });
  await once(server.listen(0, host), "listening");
  onTestFinished(() => void server.close());
  const state = { port: (server.address() as AddressInfo).port, callers: 0 };
  return state;
}

/** A command that prints what a greeter says, or `closed`. */
export const dial = (kind: Kind, host: string, port: number) =>
  kind === "docker"
    ? `{ nc ${host} ${port} </dev/null 2>/dev/null || echo closed; }`
    : `{ bash -c 'cat </dev/tcp/${host}/${port}' 2>/dev/null || echo closed; }`;

export const treeOf = (files: Record<string, string>): Tree =>
  new Map(
    Object.entries(files).map(([path, text]) => [path, { content: Buffer.from(text), executable: /^#!/.test(text) }]),
  );

export function runOf(command: string, rest: Partial<SandboxRun> = {}): SandboxRun {
  return { tree: treeOf({}), command, stdin: "", task: "{}", env: {}, timeoutMs: 120_000, ...rest };
}

/** A command that runs for days, and can be told from every other in the process list. */
export const sleeper = () => `sleep ${randomInt(1e6, 1e8)}`;
export const commands = () => execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" }).split("\n");
export const started = (sleep: string, count: number) =>
  expect.poll(() => commands().filter((line) => line === sleep).length, { timeout: 60_000 }).toBe(count);
export const gone = (text: string) =>
  expect.poll(() => commands().filter((line) => line.includes(text)), { timeout: 60_000 }).toEqual([]);
export const daemon = (sleep: string) => (linux ? `(setsid ${sleep} &)` : `(${sleep} &)`);

export function stubEnv(name: string, value: string): void {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function privateTmp(): string {
  const folder = fs.mkdtempSync(join(root, "tmp-"));
  stubEnv("TMPDIR", folder);
  return folder;
}

/** The built module that opens sandboxes, for a process that is to be killed. Node 20 cannot run TypeScript. */
export const BUILT_OPEN = packageFile("dist", "adapters", "sandbox", "open.js");
