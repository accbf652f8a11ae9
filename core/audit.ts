import { isDeepStrictEqual } from "node:util";
import type { Case } from "./case.ts";
import { RULE, weigh } from "./evidence.ts";
import { gateStep } from "./gate.ts";
import { entryHash, type LedgerEntry } from "./ledger.ts";
import type { GateTest } from "./records.ts";
import type { State } from "./state.ts";
import type { Results } from "./trial.ts";

export function ledgerProblems(entries: readonly LedgerEntry[]): string[] {
  return entries.flatMap((entry, index) => {
    const previous = entries[index - 1];
    if (entry.revision !== (previous?.revision ?? 0) + 1)
      return [`The ledger lacks the entries before number ${entry.revision}.`];
    return entryHash(previous?.hash ?? "", entry) === entry.hash
      ? []
      : [`Ledger entry ${entry.revision} was changed after it was written.`];
  });
}

/** A version that a cycle made must be the very tree that passed a test against its parent. */
export function versionProblems({ versions, tests }: State): string[] {
  return [...versions.values()].flatMap(({ name, origin, test: number, tree, parent }) => {
    const test = tests[(number ?? 0) - 1];
    const backed =
      test?.verdict?.passed && test.stackTree === tree && test.liveTree === versions.get(parent ?? "")?.tree;
    return origin !== "cycle" || backed ? [] : [`${name} was promoted without a passed test of its files.`];
  });
}

/** Works a certificate out again, from its own differences and from the stored trials. */
export function certificateProblems(test: GateTest, holdout: Case[], results: Results): string[] {
  const { verdict, number } = test;
  if (!verdict) return [];
  if (test.rule.version > RULE.version)
    return [`Certificate ${number} is by a newer rule. Upgrade Ratchet to check it.`];
  const { result, evidence } = weigh(verdict.differences, test.alpha, test.rule);
  if ((result === "passed") !== verdict.passed || evidence !== verdict.evidence) {
    return [`The verdict of certificate ${number} does not follow from its differences.`];
  }
  const again = gateStep(test, holdout, results);
  if ("run" in again) return [`Some trials of certificate ${number} are missing from the store.`];
  return isDeepStrictEqual(again.verdict.differences, verdict.differences)
    ? []
    : [`The stored trials do not give the differences of certificate ${number}.`];
}
