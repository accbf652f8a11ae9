import { errorsStep } from "../core/guardrails/errors.ts";
import { freshFrom } from "../core/guardrails/guard.ts";
import { mustPassStep } from "../core/guardrails/must-pass.ts";
import { guardStep } from "../core/guardrails.ts";
import { pastOf } from "../core/past.ts";
import type { Measured } from "../core/policies/measure.ts";
import { raceStep, trainGuard } from "../core/policies/policy.ts";
import { screenedText } from "../core/policies/text.ts";
import type { Rejection } from "../core/records.ts";
import type { Screen } from "../core/screen.ts";
import { smokeStep } from "../core/smoke.ts";
import { known, liveOf, numberOf, patchOf } from "../core/state.ts";
import { missingStep, type Step } from "../core/trial.ts";
import { referenceOf } from "./baseline.ts";
import type { CycleContext, Turn } from "./cycle-context.ts";
import { reject } from "./reject.ts";

/** The limits are held against the live version, so that small steps cannot add up past them. */
function guardrails(
  { state, cycle, snapshot, config }: CycleContext,
  id: string,
  race: Screen,
  results: Measured,
): Step<{ rejection?: Rejection }> {
  const vetoed = (reason: string, suite?: string) => ({
    verdict: { rejection: { stage: "guardrail" as const, reason, suite } },
  });
  const errors = errorsStep(race, results);
  if ("run" in errors) return errors;
  if (errors.verdict.veto) return vetoed(errors.verdict.veto, snapshot.suite);

  const fresh = freshFrom.train(numberOf(cycle.id), numberOf(id));
  const guard = trainGuard(config, snapshot.cases, { tree: race.tree, base: liveOf(state).tree, fresh });
  // A must_pass case that a staged patch has mended stays mended.
  const own = mustPassStep({ ...guard, base: race.reference.tree }, results);
  if ("run" in own) return own;
  if (own.verdict?.passed === false) return vetoed(own.verdict.text, snapshot.suite);

  const step = guardStep(guard, results);
  if ("run" in step) return step;
  const { veto } = step.verdict;
  if (!veto) return { verdict: {} };
  const staged = state.stack.map(({ patch }) => patch).join(", ");
  // With no suite on its rejection it may come back: the blame may be the stack's.
  return staged ? vetoed(`${veto} That is together with the staged ${staged}.`) : vetoed(veto, snapshot.suite);
}

/** A smoke trial, the race on train and the guardrails. A winner is staged. */
export async function screen(context: CycleContext, id: string): Promise<Turn> {
  const { state, cycle, snapshot, order } = context;
  const patch = patchOf(state, id);
  if (patch.status !== "proposed") return { won: patch.status === "staged" };
  const { suite } = snapshot;

  const reference = await referenceOf(context, new Set(patch.shown));
  const unscored = missingStep(reference.trials, reference.stored);
  if (unscored) return order(unscored, "search", "scoring the new stack");

  const { tree } = known(patch.candidate, `a checked ${id}`);
  const past = pastOf(state, snapshot, reference.side.tree, [patch], tree);
  const race: Screen = { tree, reference: reference.side, cases: reference.cases, seed: `screen:${id}`, past };
  const results = await context.results(tree, liveOf(state).tree, ...past.trees.map((each) => each.tree));

  const smoke = smokeStep(race, results);
  if ("run" in smoke) return order(smoke, "search", `smoke trial of ${id}`);
  const { problem } = smoke.verdict;
  if (problem) return reject(context, id, { stage: "check", reason: `It does not run: in the smoke trial ${problem}` });

  const step = raceStep(snapshot.config, race, results);
  if ("run" in step) return order(step, "search", `screening ${id}`);
  const { verdict } = step;
  if (!verdict.staged) return reject(context, id, { stage: "screen", reason: screenedText(verdict), suite }, verdict);

  const guarded = guardrails(context, id, race, results);
  if ("run" in guarded) return order(guarded, "search", `guardrails of ${id}`);
  const { rejection } = guarded.verdict;
  if (rejection) return reject(context, id, rejection, verdict);
  await context.decide(`verdict:${id}`, () => [
    { type: "patch-staged", cycle: cycle.id, patch: id, tree: race.tree, screen: verdict },
  ]);
  return { won: true };
}
