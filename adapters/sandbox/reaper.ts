import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";

/** Kills what this process started, once this process is gone. No handler of its own would run on SIGKILL. */
export interface Reaper {
  /** On Linux, a process whose environment holds this text is killed too, whichever group it is in. */
  mark: string;
  watch(group: number): void;
  forget(group: number): void;
  close(): Promise<void>;
}

// Each line is the whole list of groups. The kernel ends the input when the owner dies, however it dies.
const SCRIPT = `
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
for file in $(grep -lsF "$0" /proc/[0-9]*/environ); do
  pid=\${file#/proc/}; kill -s KILL "\${pid%/environ}"
done`;

export async function startReaper(): Promise<Reaper> {
  const mark = randomUUID();
  const groups = new Set<number>();
  // Detached, so that a signal to the owner's whole group spares it.
  const child = spawn("/bin/sh", ["-c", SCRIPT, mark], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(child, "spawn");
  const exited = new Promise((resolve) => child.once("exit", resolve));
  child.stdin.on("error", () => {});
  child.unref();
  (child.stdin as Socket).unref();
  const tell = () => child.stdin.write(`${[...groups].join(" ")}\n`);

  return {
    mark,
    watch(group) {
      groups.add(group);
      tell();
    },
    forget(group) {
      groups.delete(group);
      tell();
    },
    async close() {
      child.ref();
      child.kill("SIGKILL");
      await exited;
    },
  };
}

/** A negative pid names a process group. */
export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}
