import { count } from "./format.ts";
import type { Cycle, Outcome } from "./records.ts";
import { type State, triedSomething } from "./state.ts";

/** A stack is dropped after so many failed tests, or so many cycles unpromoted. */
const MOST_FAILED_TESTS = 3;
const MOST_STACK_CYCLES = 10;

/** Why the stack is dropped at the end of this cycle, if it is. Patches that only fit train would bury later ones. */
export function whyDropStack({ stack, stackAge }: State, cycle: Cycle): string | undefined {
  if (stack.length === 0) return undefined;
  if (stackAge.failedTests >= MOST_FAILED_TESTS)
    return `Its stack failed ${stackAge.failedTests} tests on the holdout.`;
  if (triedSomething(cycle) && stackAge.cycles + 1 >= MOST_STACK_CYCLES)
    return `Its stack was not promoted in ${MOST_STACK_CYCLES} cycles.`;
  return undefined;
}

/** How a cycle's note tells of a model that did not answer in the shape asked for. */
export const UNUSABLE = "gave no usable reply.";

function noPatchText({ notes }: Cycle): string {
  return notes.some((note) => note.includes(`the proposer ${UNUSABLE}`))
    ? `Nothing was tried: the proposer ${UNUSABLE} Name a stronger proposer.model, or for a small one set proposer.guided.`
    : "The proposer offered no patch.";
}

/** The outcome of a cycle that ran to its end and promoted nothing. */
export function outcomeOf(state: State, cycle: Cycle): { outcome: Outcome; reason: string } {
  const dropped = whyDropStack(state, cycle);
  if (dropped) return { outcome: "no-improvement", reason: `The staged patches were dropped. ${dropped}` };
  if (cycle.cutShort)
    return {
      outcome: "budget-exhausted",
      reason: `${cycle.cutShort} Part of it is always set aside for the gate.`,
    };

  const staged = state.stack.map(({ patch }) => patch);
  const lostSubmission = cycle.request.kind === "submit" && !cycle.patches.some((id) => staged.includes(id));
  if (staged.length && !lostSubmission) {
    const tested = cycle.test !== undefined;
    const why = tested
      ? "the holdout did not show a gain"
      : cycle.rehearsal
        ? "the gain on train is too small to risk a test on the holdout"
        : "nothing new was staged to test";
    return {
      outcome: "inconclusive",
      reason: `${staged.join(", ")} ${staged.length > 1 ? "are" : "is"} staged, but ${why}.`,
    };
  }
  if (cycle.patches.length)
    return {
      outcome: "no-improvement",
      reason: `Nothing was shown to help: ${count(cycle.patches.length, "patch", "patches")} tried.`,
    };
  if (cycle.proposals) return { outcome: "no-improvement", reason: noPatchText(cycle) };
  if (cycle.request.kind === "gate") return { outcome: "no-improvement", reason: "No patch is staged any more." };
  const reason = cycle.baseline?.failures
    ? "No edit to the harness can mend the failures that were found."
    : "Every train case passes.";
  return { outcome: "nothing-to-fix", reason };
}
