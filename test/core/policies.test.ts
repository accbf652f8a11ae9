import { expect, test } from "vitest";
import { certificateProblems } from "../../core/audit.ts";
import { Config } from "../../core/config.ts";
import { RULE } from "../../core/evidence.ts";
import { gateStep } from "../../core/gate.ts";
import { fewestUnits, weighCost } from "../../core/policies/cost-evidence.ts";
import { measureOf } from "../../core/policies/measure.ts";
import { isNoRegression } from "../../core/policies/no-regression.ts";
import { policyTerms, testStep } from "../../core/policies/policy.ts";
import { costWeaknesses } from "../../core/policies/spending.ts";
import { costOutcomes, observe } from "../support/guard-worlds.ts";
import { longTest } from "../support/long.ts";
import { casesOf, drive, randomFrom } from "../support/suites.ts";

const configOf = (more) => Config.parse({ harness: { path: ".", command: "x" }, evals: { cases: "c.csv" }, ...more });
const terms = { number: 1, rule: RULE, alpha: 0.1, seed: "gate:1", repeats: 2, liveTree: "live", stackTree: "stack" };
const resultsOf = (cases, play) => (trial) =>
  observe(play)(
    trial.tree,
    cases.find(({ hash }) => hash === trial.case),
    trial.repeat,
  );

function passRate(world, margin, runs) {
  const random = randomFrom(13);
  const tests = Array.from({ length: runs }, () => weighCost(costOutcomes(random, world), margin, 0.1));
  return tests.filter(({ result }) => result === "passed").length / runs;
}

test("a stack that loses the margin, or saves nothing, passes less often than α", () => {
  expect(passRate({ s: 5.5, units: 200, loss: 0.05, saving: 0.5 }, 0.05, 600)).toBeLessThan(0.1);
  expect(passRate({ s: 5.5, units: 200, loss: 0, saving: 0 }, 0.2, 600)).toBeLessThan(0.1);
  expect(passRate({ s: 18, units: 100, loss: 0, saving: 0.3 }, 0.05, 200)).toBeGreaterThan(0.6);
});

longTest("the rates that docs/benchmarks.md gives", () => {
  const rows = [18, 5.5, 2.2].flatMap((s) =>
    [0.05, 0.1].map((margin) => {
      const rate = (units, loss, saving) => passRate({ s, units, loss, saving }, margin, 2000);
      const [atMargin, noSaving] = [rate(300, margin, 0.3), rate(300, 0, 0)];
      return { s, margin, atMargin, noSaving, on100: rate(100, 0, 0.3), on300: rate(300, 0, 0.3) };
    }),
  );
  console.table(rows);
  expect(Math.max(...rows.flatMap(({ atMargin, noSaving }) => [atMargin, noSaving]))).toBeLessThan(0.1);
});

test("saving on most cases does not pass while the bill goes up", () => {
  const outcomes = Array.from({ length: 100 }, (_, index) => ({ d: 0, before: 100, after: index % 10 ? 50 : 5000 }));
  expect(weighCost(outcomes, 0.1, 0.1)).toMatchObject({ result: "open", used: 100 });
});

test("the default margin is proven on the holdout of a suite of 200, with the units that were foretold", () => {
  const cases = casesOf(100, () => ({ split: "holdout" }));
  const cost = { ...terms, ...policyTerms(configOf({ gate: { objective: "cost" } })) };
  const play = observe((isStack) => ({ tokens: isStack ? 70 : 100 }));
  const { verdict } = drive((results) => testStep(cost, cases, results), cases, play);
  expect([verdict.passed, verdict.differences.length]).toEqual([true, fewestUnits(0.05, 0.1)]);
});

test("tokens stand in unless every model has a price", () => {
  const price = { input: 1, output: 2 };
  const measure = (model) => measureOf(configOf({ model: { name: "a", ...model } }));
  const models = [{ price }, {}, { price: { input: 0, output: 0 } }, { price, also: [{ name: "b" }] }];
  expect(models.map(measure)).toEqual(["usd", "tokens", "tokens", "tokens"]);
});

test("under objective: cost, a suite with no failure still has a weakness, which shows no case", () => {
  const train = casesOf(10);
  const find = (gate) =>
    costWeaknesses({ weaknesses: new Map() }, configOf({ gate }), {
      side: { tree: "live", repeats: [0] },
      train,
      stored: resultsOf(train, () => ({ tokens: 800 })),
    });
  expect(find({})).toEqual([]);
  expect(find({ objective: "cost" })).toMatchObject([
    { cause: expect.stringContaining("costs 800 tokens"), evidence: [] },
  ]);
});

test.each([
  [[1, 0], [0, 0], true],
  [[0, 0], [0.5, 0], true],
  [[0, 0], [1, -1], false],
  [[1, 1], [0, -0.5], false],
  [[1, 1], [], false],
])("no-regression: the differences %j and %j pass: %s", (train, holdout, passes) => {
  expect(isNoRegression([train, holdout])).toBe(passes);
});

test("no-regression for cost asks that nothing drops and the cost falls", () => {
  const passes = (holdout, after) => isNoRegression([[0], holdout], { before: 100, after, margin: 0 });
  expect([passes([0], 90), passes([1], 100), passes([-0.5], 50)]).toEqual([true, false, false]);
});

test("a certificate from before there were policies and guardrails still verifies, and a forged one does not", () => {
  const cases = casesOf(20, () => ({ split: "holdout", tags: ["all"] }));
  const results = resultsOf(cases, (isStack) => ({ score: isStack }));
  const { verdict } = gateStep(terms, cases, results);
  expect(certificateProblems({ ...terms, verdict }, cases, results)).toEqual([]);
  const forged = { ...terms, policy: "no-regression", verdict: { ...verdict, evidence: 0 } };
  expect(certificateProblems(forged, cases, results)).toEqual([expect.stringContaining("does not follow")]);
});
