import type { Trace } from "./trace.ts";
import type { Trial } from "./trial.ts";

type Failed = Pick<Trial, "ending">;

/** Model-free signs of trouble, the most telling first. A failure with none is a plain wrong answer. */
const SIGNALS: [name: string, shows: (trial: Failed, trace: Trace) => boolean][] = [
  ["crash", ({ ending }) => ending === "crashed"],
  ["loop", ({ ending }) => ending === "call-limit" || ending === "flooded"],
  ["time-out", ({ ending }) => ending === "timed-out"],
  ["refused request", (_, { calls }) => calls.some((call) => call.error)],
  ["empty answer", (_, { output }) => output.trim() === ""],
  ["reply cut off", (_, { calls }) => calls.some((call) => call.finishReason === "length")],
];

export const WRONG_ANSWER = "wrong answer";

export function signalOf(trial: Failed, trace: Trace): string {
  return SIGNALS.find(([, shows]) => shows(trial, trace))?.[0] ?? WRONG_ANSWER;
}
