import type { Case } from "../case.ts";
import type { Config } from "../config.ts";
import { gateStep, rehearsalStep } from "../gate.ts";
import { freshFrom, type Guard } from "../guardrails/guard.ts";
import { guardStep, guardTerms } from "../guardrails.ts";
import { seededOrder } from "../hash.ts";
import type { RehearsalTerms } from "../rehearsal.ts";
import { type Screen, screenStep } from "../screen.ts";
import { repeatNumbers, type Step, type TrialRef } from "../trial.ts";
import { inSplit } from "../units.ts";
import { COST_RULE, DEFAULT_MARGIN } from "./cost-evidence.ts";
import { costScreenStep, type Screened } from "./cost-screen.ts";
import { costRehearsalStep, costTestStep } from "./cost-test.ts";
import { type Measured, measureOf } from "./measure.ts";
import { FEWEST_REPEATS, noRegressionRehearsalStep, noRegressionStep } from "./no-regression.ts";
import { isCertifying, type Rehearsed, type TestTerms, type TestVerdict } from "./terms.ts";

// The screen, the rehearsal and the test, under the policy and the objective that the config chose.

/** What the config fixes of a test. */
export function policyTerms(config: Config): Pick<TestTerms, "policy" | "repeats" | "costTerms" | "limits"> {
  const { policy, objective, margin = isCertifying({ policy }) ? DEFAULT_MARGIN : 0 } = config.gate;
  const { repeats } = config.evals;
  return {
    policy,
    repeats: isCertifying({ policy }) ? repeats : Math.max(FEWEST_REPEATS, repeats),
    costTerms: objective === "cost" ? { margin, measure: measureOf(config), rule: COST_RULE } : undefined,
    limits: guardTerms(config),
  };
}

const splitsOf = (cases: Case[]) => ({ train: inSplit(cases, "train"), holdout: inSplit(cases, "holdout") });

export function raceStep(config: Config, screen: Screen, results: Measured): Step<Screened> {
  const { costTerms } = policyTerms(config);
  return costTerms ? costScreenStep(screen, costTerms.margin, costTerms.measure, results) : screenStep(screen, results);
}

export function rehearseStep(terms: TestTerms & RehearsalTerms, cases: Case[], results: Measured): Step<Rehearsed> {
  const splits = splitsOf(cases);
  if (!isCertifying(terms)) return noRegressionRehearsalStep(terms, splits.train, results);
  if (terms.costTerms) return costRehearsalStep(terms, terms.costTerms, splits, results);
  return rehearsalStep(terms, splits.train, results);
}

/** The guardrails on train. Their first look is at the reference repeats, which are stored for later ones. */
export function trainGuard(config: Config, cases: Case[], matchup: Pick<Guard, "tree" | "base" | "fresh">): Guard {
  const train = inSplit(cases, "train");
  return {
    ...matchup,
    terms: guardTerms(config),
    split: "train",
    cases: train,
    mustPass: train.filter((each) => each.mustPass),
    look: repeatNumbers.reference(config.evals.repeats),
    together: false,
    seed: `guard:${matchup.fresh}`,
  };
}

/** A trial that runs second finds what the first left, such as a warm cache. A seeded coin says which side that is. */
function tossForFirst<Verdict>(step: Step<Verdict>, seed: string): Step<Verdict> {
  if (!("run" in step)) return step;
  function tossed(trials: TrialRef[]): TrialRef[] {
    const pairs = new Map<string, TrialRef[]>();
    for (const trial of trials) {
      const key = `${seed}:${trial.case}:${trial.repeat}`;
      pairs.set(key, [...(pairs.get(key) ?? []), trial]);
    }
    return [...pairs].flatMap(([key, pair]) => seededOrder(pair, key, ({ tree }) => tree));
  }
  return { ...step, run: tossed(step.run), ahead: (count, room) => tossed(step.ahead?.(count, room) ?? []) };
}

/** A whole test, from its terms alone: the policy's rule and then, for a stack that has won, the guardrails. */
export function testStep(terms: TestTerms, cases: Case[], results: Measured): Step<TestVerdict> {
  const splits = splitsOf(cases);
  const step = !isCertifying(terms)
    ? noRegressionStep(terms, splits, results)
    : terms.costTerms
      ? costTestStep(terms, terms.costTerms, splits.holdout, results)
      : tossForFirst(gateStep(terms, splits.holdout, results), terms.seed);
  if ("run" in step || !step.verdict.passed || !terms.limits) return step;

  const guard: Guard = {
    terms: terms.limits,
    tree: terms.stackTree,
    base: terms.liveTree,
    split: "holdout",
    cases: splits.holdout,
    // By hash, so that the order of the case file cannot change a certificate.
    mustPass: splits.train.filter((each) => each.mustPass).sort((a, b) => (a.hash < b.hash ? -1 : 1)),
    look: repeatNumbers.gate(terms.number, terms.repeats),
    together: true,
    fresh: freshFrom.test(terms.number),
    seed: terms.seed,
  };
  const guarded = guardStep(guard, results);
  if ("run" in guarded) return guarded;
  return { verdict: { ...step.verdict, ...guarded.verdict, passed: !guarded.verdict.veto } };
}
