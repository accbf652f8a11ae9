import { clip, count, scoreText } from "./format.ts";
import type { LedgerEvent } from "./ledger.ts";
import { rehearsedText, screenedText, standingOf, verdictText } from "./policies/text.ts";
import type { Version } from "./records.ts";
import { type State, testOf } from "./state.ts";

function editText({ name, changed = [], displaced = [] }: Omit<Version, "at">): string {
  const lost = displaced.length ? ` Your lines took the place of lines of ${displaced.join(", ")}.` : "";
  return `Your edits to ${clip(changed.join(", "), 200)} are now ${name}.${lost}`;
}

/** An event as a line for someone who is watching, or nothing when it would tell them nothing. */
export function narrate(event: LedgerEvent, state: State): string[] {
  switch (event.type) {
    case "version-made":
      return event.version.origin === "edit" ? [editText(event.version)] : [];
    case "cycle-based":
      return event.resumesTest ? ["Taking up the gate test that was cut off."] : [];
    case "baseline-scored":
      return [`Baseline: ${scoreText(event.baseline.score)}.`];
    case "weaknesses-found":
      return event.weaknesses.map(({ id, title, blame, evidence }) =>
        blame === "harness"
          ? `Weakness ${id}: ${title} (${count(evidence.length, "quote")})`
          : `${id} is beyond a patch (${blame}): ${title}`,
      );
    case "noted":
      return [event.note];
    case "patch-proposed":
      return [`Patch ${event.patch.id}: ${event.patch.title}`];
    case "repair-asked":
      return [`  Asked for a repair of ${event.patch}.`];
    case "patch-rejected":
      return [`  ${event.patch} rejected at ${event.rejection.stage}. ${event.rejection.reason}`];
    case "patch-staged":
      return [`  ${event.patch} staged. ${screenedText(event.screen)}`];
    case "search-cut-short":
      return [searchCutText(event.reason)];
    case "stack-rehearsed":
      return [`Rehearsal ${event.rehearsal.passed ? "passed" : "not passed"}: ${rehearsedText(event.rehearsal)}.`];
    case "stack-outdated":
      return ["The model, the grader, the run settings or the cases have changed, so the stack is measured anew."];
    case "stack-unstaged":
      return [`The staged patches will be screened again: ${event.reason}.`];
    case "test-closed":
      return [`Gate ${standingOf(event.verdict)}: ${verdictText(testOf(state, event.test), event.verdict)}.`];
    case "schedule-skipped":
      return [`A scheduled run was skipped. ${event.skip.reason}`];
    default:
      return [];
  }
}

export const searchCutText = (reason: string) =>
  `${reason} What is left is set aside for the gate, so no more patches are tried.`;
