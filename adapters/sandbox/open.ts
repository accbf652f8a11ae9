import { readFile } from "node:fs/promises";
import type { SandboxKind } from "../../core/config.ts";
import { InputError, messageOf, RatchetError } from "../../core/errors.ts";
import { openBubblewrap } from "./bubblewrap.ts";
import { openProcessSandbox } from "./process.ts";
import type { Sandbox, SandboxOptions } from "./sandbox.ts";
import { sweepScratch } from "./scratch.ts";

const WITHOUT_ISOLATION =
  "To run without isolation, set `sandbox: process` in the config: model-written code then runs with your files and network.";

/** Kernel settings that stop bubblewrap, with the value that does so. */
const OBSTACLES = [
  {
    setting: "kernel.apparmor_restrict_unprivileged_userns",
    value: "1",
    fix: "AppArmor restricts user namespaces here: install the system's bubblewrap package, and enable the `bwrap-userns-restrict` profile from apparmor-profiles.",
  },
  {
    setting: "kernel.unprivileged_userns_clone",
    value: "0",
    fix: "User namespaces are off here: `sudo sysctl kernel.unprivileged_userns_clone=1` turns them on.",
  },
  {
    setting: "user.max_user_namespaces",
    value: "0",
    fix: "User namespaces are off here: `sudo sysctl user.max_user_namespaces=15000` turns them on.",
  },
];

/** `auto` never falls back to `process`: running without isolation has to be asked for. */
export async function openSandbox(kind: SandboxKind, options: SandboxOptions): Promise<Sandbox> {
  if (process.platform === "win32") {
    throw new RatchetError("Ratchet's sandboxes do not run on Windows itself. Run Ratchet in WSL 2.");
  }
  await sweepScratch();
  if (kind === "process") return openProcessSandbox();
  try {
    return await openProvenBubblewrap(options);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new RatchetError(`${messageOf(error)} ${WITHOUT_ISOLATION}`, { cause: error });
  }
}

/** Which sandbox `openSandbox` would open, or the error that it would give. */
export async function resolveSandbox(kind: SandboxKind, notify?: SandboxOptions["notify"]): Promise<Sandbox["kind"]> {
  if (kind === "process") return kind;
  // The port is only listened on inside a private namespace, so any will do.
  const sandbox = await openSandbox(kind, { gatewayPort: 49152, hidden: [], notify });
  await sandbox.close();
  return sandbox.kind;
}

async function openProvenBubblewrap(options: SandboxOptions): Promise<Sandbox> {
  if (process.platform !== "linux") {
    throw new RatchetError("The isolating sandbox, bubblewrap, needs Linux. Run Ratchet in a Linux virtual machine.");
  }
  const sandbox = await openBubblewrap(options);
  try {
    const probe = await sandbox.run({ tree: new Map(), command: ":", stdin: "", task: "", env: {}, timeoutMs: 60_000 });
    if (probe.exitCode !== 0) throw new Error(`An empty command ended with ${probe.exitCode}.`);
    return sandbox;
  } catch (error) {
    await sandbox.close();
    throw new RatchetError(`bubblewrap does not work on this machine. ${messageOf(error)} ${await likelyFix()}`);
  }
}

async function likelyFix(): Promise<string> {
  for (const { setting, value, fix } of OBSTACLES) {
    const actual = await readFile(`/proc/sys/${setting.replace(".", "/")}`, "utf8").catch(() => "");
    if (actual.trim() === value) return fix;
  }
  return "It needs to make user namespaces and mount /proc, which most containers forbid: run Ratchet on the host, or allow both.";
}
