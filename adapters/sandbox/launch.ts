import { Disturbed, killedFromOutside } from "./disturbed.ts";
import { outOfMemory, watchMemory } from "./memory.ts";
import { collectStderr, collectStdout } from "./output.ts";
import type { SandboxResult, Talk } from "./sandbox.ts";
import type { OpenStdio, Stdio } from "./stdio.ts";

/**
 * Shell code that every launch runs just before its command: it reports in, and waits for the answer. An exit before
 * the report is the sandbox's failure. The answer proves that this process was still alive once everything that kills
 * the command on its death was in place.
 */
export const HANDSHAKE = "echo >&3 && read -r ratchet_go <&3 || exit; exec 3>&-";

export const START_LIMIT_MS = 60_000;
// A longer delay makes Node's timers fire at once.
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Exit {
  exitCode: number;
  /** How it ended, when something else than the command did, so that the exit code is no result. */
  lost?: string;
}

/** Starts a command, answers its handshake, and then calls `onGo` with the process that all of it descends from. */
export type Start = (stdio: Stdio, onGo: (pid: number) => void) => { ended: Promise<Exit>; stop(): void };

export interface Launch {
  stdin: string;
  timeoutMs: number;
  signal?: AbortSignal;
  talk?: Talk;
  /** The most bytes for its processes, with the files in these in-memory folders, by the paths that it has for them. */
  memory?: { limit: number; folders?: string[] };
  rewriteStderr?: (text: string) => string;
}

export async function supervise(start: Start, launch: Launch, openStdio: OpenStdio): Promise<SandboxResult> {
  const { signal } = launch;
  let ending: SandboxResult["ending"] = "exited";
  let stop = () => {};
  const cutOff = (reason: SandboxResult["ending"]) => {
    if (ending === "exited") ending = reason;
    stop();
  };
  const abort = () => stop();
  const stdout = collectStdout(() => cutOff("flooded"));
  const stderr = collectStderr(launch.rewriteStderr);
  const stdio = await openStdio(launch.stdin, stdout.add, stderr.add, Boolean(launch.talk));
  let timer: NodeJS.Timeout | undefined;
  let startedAt: number | undefined;
  let exit: Exit;
  let unwatch = () => {};

  try {
    signal?.throwIfAborted();
    if (stdio.stdin) launch.talk?.({ stdin: stdio.stdin, stdout: stdout.follow() });
    timer = setTimeout(() => cutOff("timed-out"), START_LIMIT_MS);
    const started = start(stdio, (pid) => {
      startedAt = performance.now();
      clearTimeout(timer);
      timer = setTimeout(() => cutOff("timed-out"), Math.min(launch.timeoutMs, LONGEST_TIMER_MS));
      if (launch.memory) unwatch = watchMemory(pid, launch.memory, () => cutOff("out-of-memory"));
    });
    stop = started.stop;
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    exit = await started.ended;
  } finally {
    stop = () => {};
    clearTimeout(timer);
    unwatch();
    signal?.removeEventListener("abort", abort);
    stdio.finish();
    stdout.end();
  }

  signal?.throwIfAborted();
  if (startedAt === undefined) {
    throw notStarted(stderr.text() || (exit.lost ?? `it ended with ${exit.exitCode}`));
  }
  if (exit.lost && ending === "exited") throw killedFromOutside(exit.lost);
  const result: SandboxResult = {
    ending,
    exitCode: exit.exitCode,
    stdout: stdout.text(),
    stderr: stderr.text(),
    ms: Math.round(performance.now() - startedAt),
  };
  return result.ending === "out-of-memory" && launch.memory ? outOfMemory(result, launch.memory.limit) : result;
}

export function notStarted(reason: string): Disturbed {
  return new Disturbed(`The sandbox did not start (${reason.replace(/\s+/g, " ").trim()}).`);
}
