import { randomUUID } from "node:crypto";
import { childOf } from "./child.ts";
import type { SandboxResult, Talk } from "./sandbox.ts";
import { watchForStrays } from "./strays.ts";
import { openSupervisor, type Supervisor } from "./supervisor.ts";

export interface ShellRun {
  command: string;
  cwd: string;
  /** The whole environment, PATH included. Only RATCHET_RUN_ID is added, by which daemons are found and killed. */
  env: Record<string, string | undefined>;
  stdin: string;
  timeoutMs: number;
  /** Kills the run, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Leaves stdin open after the text of `stdin`. */
  talk?: Talk;
  memory?: { limit: number };
  rewriteStderr?: (text: string) => string;
}

/** Runs a command line with no isolation. Nothing that it starts outlives the run, or this process. */
export async function runShell(run: ShellRun): Promise<SandboxResult> {
  const supervisor = await openSupervisor();
  try {
    return await runShellUnder(supervisor, run);
  } finally {
    await supervisor.close();
  }
}

/** The same for many command lines. They share one supervisor, which takes three processes to set up. */
export function shellRunner() {
  let supervisor: Promise<Supervisor> | undefined;
  let closing: Promise<void> | undefined;
  const running = new Set<Promise<SandboxResult>>();
  return {
    run(run: ShellRun): Promise<SandboxResult> {
      // The close cuts trials off, and their `afterEach` hooks still run.
      if (closing) return runShell(run);
      supervisor ??= openSupervisor().catch((error: unknown) => {
        supervisor = undefined;
        throw error;
      });
      const result = supervisor.then((opened) => runShellUnder(opened, run)).finally(() => running.delete(result));
      running.add(result);
      return result;
    },
    /** Waits for those that still run. */
    close(): Promise<void> {
      closing ??= Promise.allSettled(running).then(async () => (await supervisor)?.close());
      return closing;
    },
  };
}

export async function runShellUnder(supervisor: Supervisor, run: ShellRun): Promise<SandboxResult> {
  const { reaper } = supervisor;
  const id = `${reaper.mark}/${randomUUID()}`;
  const killStrays = watchForStrays(id);
  try {
    return await supervisor.run(childOf(run.command, run.cwd, { ...run.env, RATCHET_RUN_ID: id }, reaper), run);
  } finally {
    killStrays();
  }
}

/** One word for any POSIX shell, whatever it holds. */
export const singleQuoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
