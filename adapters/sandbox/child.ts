import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Duplex } from "node:stream";
import { messageOf } from "../../core/errors.ts";
import { coveringInherited } from "./inherited.ts";
import { type Exit, HANDSHAKE, notStarted, type Start } from "./launch.ts";
import { kill, type Reaper } from "./reaper.ts";

/** Starts a command line as a child, in a group of its own that ends with it or with this process. */
export function childOf(command: string, cwd: string, env: NodeJS.ProcessEnv, reaper: Reaper): Start {
  return (stdio, onGo) => {
    const options = { cwd, env, detached: true, stdio: coveringInherited([...stdio.fds, "pipe"]) };
    const child = spawn("/bin/sh", ["-c", `${HANDSHAKE}; exec /bin/sh -c "$0"`, command], options);
    const group = child.pid;
    if (group === undefined) {
      const ended = once(child, "error").then(([error]) =>
        Promise.reject(notStarted(`${messageOf(error)}, in ${cwd}`)),
      );
      return { ended, stop() {} };
    }
    reaper.watch(group);

    const control = (child.stdio[3] as Duplex).on("error", () => {});
    control.once("data", () => {
      control.write("\n");
      onGo(group);
    });
    let running = true;
    child.once("exit", () => {
      running = false;
      kill(-group);
      reaper.forget(group);
    });
    const exitOf = (): Exit => ({
      exitCode: child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1),
    });
    return {
      ended: once(child, "close").then(exitOf),
      stop() {
        if (!running) return;
        // First, so that a launch which the kill misses in mid-start fails its handshake.
        control.destroy();
        kill(-group);
      },
    };
  };
}
