import { readFile } from "node:fs/promises";
import type { SandboxKind } from "../../core/config.ts";
import { InputError, messageOf, RatchetError } from "../../core/errors.ts";
import { openBubblewrap } from "./bubblewrap.ts";
import { despiteDisturbance, unlessKilled } from "./disturbed.ts";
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

const ISOLATING = {
  bubblewrap: openProvenBubblewrap,
  docker: async (options: SandboxOptions) => (await import("./docker/sandbox.ts")).openDocker(options),
};

/** `auto` never falls back to `process`: running without isolation has to be asked for. */
export async function openSandbox(kind: SandboxKind, options: SandboxOptions): Promise<Sandbox> {
  if (process.platform === "win32") {
    throw new RatchetError("Ratchet's sandboxes do not run on Windows itself. Run Ratchet in WSL 2.");
  }
  await sweepScratch();
  if (kind === "process") return openProcessSandbox(options);
  const automatic = process.platform === "linux" ? (["bubblewrap", "docker"] as const) : (["docker"] as const);
  const failures: unknown[] = [];
  for (const each of kind === "auto" ? automatic : [kind]) {
    try {
      return await ISOLATING[each](options);
    } catch (error) {
      if (error instanceof InputError) throw error;
      failures.push(error);
    }
  }
  throw new RatchetError([...failures.map(messageOf), WITHOUT_ISOLATION].join(" "), { cause: failures[0] });
}

/** Which sandbox `openSandbox` would open, or the error that it would give. */
export async function resolveSandbox(kind: SandboxKind, notify?: SandboxOptions["notify"]): Promise<Sandbox["kind"]> {
  if (kind === "process") return kind;
  // The port is only listened on inside a private namespace, so any will do.
  const sandbox = await openSandbox(kind, { gatewayPort: 49152, hidden: [], notify, probeOnly: true });
  await sandbox.close();
  return sandbox.kind;
}

/** Removes what killed processes left of a sandbox, as opening one does. It never fails: a later sweep tries again. */
export async function sweepSandbox(kind: Sandbox["kind"]): Promise<void> {
  await sweepScratch();
  if (kind !== "docker") return;
  const [{ connectEngine }, { sweepContainers }] = [
    await import("./docker/engine.ts"),
    await import("./docker/owner.ts"),
  ];
  await connectEngine()
    .then(({ docker }) => sweepContainers(docker))
    .catch(() => {});
}

async function openProvenBubblewrap(options: SandboxOptions): Promise<Sandbox> {
  if (process.platform !== "linux") throw new RatchetError("bubblewrap needs Linux. Set `sandbox: docker`.");
  const sandbox = await openBubblewrap(options);
  try {
    const probe = await despiteDisturbance(() => sandbox.probe().then(unlessKilled));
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
