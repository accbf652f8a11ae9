import { figureProblems } from "./audit/figures.ts";
import type { Case } from "./case.ts";
import { RULE, weigh } from "./evidence.ts";
import { GUARD_VERSION } from "./guardrails.ts";
import { canonicalJson } from "./hash.ts";
import { entryHash, type LedgerEntry } from "./ledger.ts";
import { COST_RULE, weighCost } from "./policies/cost-evidence.ts";
import type { Measured } from "./policies/measure.ts";
import { isNoRegression } from "./policies/no-regression.ts";
import { testStep } from "./policies/policy.ts";
import { isCertifying, type TestVerdict } from "./policies/terms.ts";
import type { GateTest } from "./records.ts";
import type { State } from "./state.ts";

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

const isNewer = ({ rule, costTerms, limits }: GateTest) =>
  rule.version > RULE.version ||
  (costTerms?.rule.version ?? 0) > COST_RULE.version ||
  (limits?.version ?? 0) > GUARD_VERSION;

/** Whether the stack won, and on what evidence, by the certificate's own figures. */
function reweigh(test: GateTest, { differences, costs = [], cost, train }: TestVerdict) {
  if (!isCertifying(test)) return { won: isNoRegression([train?.differences ?? [], differences], cost), evidence: 0 };
  if (!test.costTerms) {
    const { result, evidence } = weigh(differences, test.alpha, test.rule);
    return { won: result === "passed", evidence };
  }
  const outcomes = differences.map((d, index) => ({
    d,
    before: costs[index]?.[0] ?? 0,
    after: costs[index]?.[1] ?? 0,
  }));
  const { result, cheaper, noWorse } = weighCost(outcomes, test.costTerms.margin, test.alpha, test.costTerms.rule);
  return { won: result === "passed", evidence: Math.min(cheaper, noWorse) };
}

/** A later release may word a check otherwise, so only its figures are compared. */
const figuresOf = ({ differences, costs, cost, train, passed, guardrails = [] }: TestVerdict) => ({
  differences: [differences, train?.differences],
  costs: [costs, cost],
  guardrails: guardrails.map(({ text: _text, ...check }) => check),
  verdict: passed,
});

/** Works a certificate of any policy out again, from its own figures and from the stored trials. */
export function certificateProblems(test: GateTest, cases: Case[], results: Measured, grounded = false): string[] {
  const { verdict, number } = test;
  if (!verdict) return [];
  if (isNewer(test)) return [`Certificate ${number} is by a newer rule. Upgrade Ratchet to check it.`];
  const { won, evidence } = reweigh(test, verdict);
  if ((won && !verdict.veto) !== verdict.passed || evidence !== verdict.evidence) {
    return [`The verdict of certificate ${number} does not follow from its differences.`];
  }
  const again = testStep(test, cases, results);
  if ("run" in again) return [`Some trials of certificate ${number} are missing from the store.`];
  const stored: Record<string, unknown> = figuresOf(verdict);
  const [part] =
    Object.entries(figuresOf(again.verdict)).find(([key, now]) => canonicalJson(now) !== canonicalJson(stored[key])) ??
    [];
  return part
    ? [`The stored trials do not give the ${part} of certificate ${number}.`]
    : figureProblems(test, again.verdict, grounded);
}
