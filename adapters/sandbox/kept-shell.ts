import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { coveringInherited } from "./inherited.ts";
import { kill, type Reaper } from "./reaper.ts";

/**
 * A shell that runs one piece of script after another, each with descriptor 3 to talk on. It ends with this process,
 * together with what it started, and does not keep this process alive.
 */
export function keepShell([file = "", ...args]: string[], reaper: Reaper) {
  const stdio = coveringInherited(["pipe", "ignore", "pipe", "pipe"]);
  const child = spawn(file, args, { cwd: "/", env: {}, detached: true, stdio });
  const [script, , errors, control] = (child.stdio ?? []) as (Socket | null | undefined)[];
  const group = child.pid;
  let [open, said] = [true, ""];
  let onLine: (line: string) => void = () => {};
  let onEnd = () => {};

  if (group) reaper.watch(group);
  child.unref();
  for (const pipe of [script, errors, control]) pipe?.on("error", () => {}).unref();
  errors?.on("data", (chunk) => (said = `${said}${chunk}`.slice(-1000)));
  if (control)
    createInterface(control.setEncoding("latin1"))
      .on("line", (line) => onLine(line))
      .on("error", () => {});

  function shut(): void {
    if (open && group) kill(-group);
    open = false;
    for (const pipe of [script, control]) pipe?.destroy();
  }
  const ended = new Promise<string>((resolve) => {
    child.once("error", ({ message }) => resolve(message));
    child.once("exit", (code, signal) => resolve(said.trim() || `it ended with ${signal ?? code}`));
  }).finally(() => {
    shut();
    errors?.destroy();
    if (group) reaper.forget(group);
    onEnd();
  });

  return {
    ended,
    isOpen: () => open,
    answer: () => void control?.write("\n"),
    /** Resolves when `isLast` says so of a line, or when the shell has ended. */
    run: (text: string, isLast: (line: string) => boolean) =>
      new Promise<void>((resolve) => {
        onEnd = resolve;
        onLine = (line) => isLast(line) && resolve();
        script?.write(text);
      }),
    async close(): Promise<void> {
      child.ref();
      shut();
      await ended;
    },
  };
}
