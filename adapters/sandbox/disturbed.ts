import { constants } from "node:os";
import { RatchetError } from "../../core/errors.ts";
import type { SandboxResult } from "./sandbox.ts";

const TRIES = 3;
const { SIGKILL, SIGTERM } = constants.signals;

/** A sandbox was killed, or did not start. That says nothing about the command, and the next one may fare better. */
export class Disturbed extends RatchetError {}

/** By a signal that the sandbox did not send. */
export const wasKilled = ({ ending, exitCode }: Pick<SandboxResult, "ending" | "exitCode">) =>
  ending === "exited" && [SIGKILL, SIGTERM].includes(exitCode - 128);

/** For a command of Ratchet's own, which never kills itself. */
export function unlessKilled(result: SandboxResult): SandboxResult {
  if (wasKilled(result)) throw killedFromOutside(`it ended with ${result.exitCode}`);
  return result;
}

export const killedFromOutside = (how: string) =>
  new Disturbed(`The sandbox was killed from outside (${how}). Check the machine's free memory.`);

/** For work that all trials wait for, so that one kill does not fail a whole cycle. */
export async function despiteDisturbance<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Disturbed) || tries === TRIES || signal?.aborted) throw error;
    }
  }
}
