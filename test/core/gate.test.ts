import { expect, test } from "vitest";
import { alphaOf, debit, earnBack, FULL_BUDGET, isRenewed } from "../../core/error-budget.ts";
import { fewestWins, RULE, weigh } from "../../core/evidence.ts";
import { gateStep, rehearsalStep } from "../../core/gate.ts";
import { trialsOf } from "../../core/trial.ts";
import { casesOf, drive, indexOf, randomFrom } from "../support/suites.ts";

const terms = { number: 1, rule: RULE, alpha: 0.1, seed: "gate:1", repeats: 2, liveTree: "live", stackTree: "stack" };
const gate = (cases, score, stored = []) => drive((results) => gateStep(terms, cases, results), cases, score, stored);

test("the evidence is the mean wealth of the four bets", () => {
  const expected = (1.3 * 0.85 + 1.5 * 0.75 + 1.7 * 0.65 + 1.9 * 0.55) / 4;
  expect(weigh([1, 0, -0.5], 0.1)).toEqual({ result: "open", evidence: expect.closeTo(expected), used: 3 });
  expect([fewestWins(0.1), fewestWins(0.02)]).toEqual([5, 8]);
});

test("a stack that is no better passes less often than α, and a better one mostly passes", () => {
  const random = randomFrom(11);
  const passRate = (gain) => {
    const sample = (chance) => (Number(random() < chance) + Number(random() < chance)) / 2;
    const tests = Array.from({ length: 2000 }, () =>
      weigh(
        Array.from({ length: 150 }, () => sample(0.5 + gain) - sample(0.5)),
        0.1,
      ),
    );
    return tests.filter(({ result }) => result === "passed").length / tests.length;
  };
  expect(passRate(0)).toBeLessThan(0.1);
  expect(passRate(0.2)).toBeGreaterThan(0.9);
});

test("both sides run anew and side by side, whatever is stored", () => {
  const cases = casesOf(100);
  const stored = ["live", "stack"].flatMap((tree) => trialsOf(tree, cases, [0, 1]));
  const { verdict, ran } = gate(cases, (tree) => Number(tree === "stack"), stored);
  expect(verdict).toMatchObject({
    passed: true,
    differences: [1, 1, 1, 1, 1],
    before: { score: 0, cases: 5 },
    after: { score: 1 },
  });
  expect(ran).toHaveLength(40);
  expect(ran.slice(0, 4).map(({ tree }) => tree)).toEqual(["live", "stack", "live", "stack"]);
  expect(new Set(ran.slice(0, 4).map((trial) => trial.case)).size).toBe(1);
});

test("it gives up after 40 cases with no gain", () => {
  const { verdict, ran } = gate(casesOf(100), () => 1);
  expect([verdict.passed, verdict.gaveUp, verdict.differences.length, ran.length]).toEqual([false, true, 40, 160]);
});

test("a group counts once, however many cases it has", () => {
  const { verdict } = gate(
    casesOf(60, (index) => ({ group: `g${index % 4}` })),
    (tree) => Number(tree === "stack"),
  );
  expect(verdict).toMatchObject({ passed: false, differences: [1, 1, 1, 1] });
});

test("invariant 5: the live version's errors are no wins for the stack", () => {
  const { verdict } = gate(casesOf(30), (tree, each) => (tree === "live" && indexOf(each) < 20 ? null : 1));
  expect(verdict).toMatchObject({ passed: false, differences: new Array(10).fill(0) });
});

test("the verdict is the same however many results are already there", () => {
  const cases = casesOf(80);
  const score = (tree, each) => Number(indexOf(each) % (tree === "stack" ? 5 : 2) > 0);
  const all = ["live", "stack"].flatMap((tree) => trialsOf(tree, cases, [1_000_100, 1_000_101]));
  expect(gate(cases, score, all)).toEqual({ verdict: gate(cases, score).verdict, ran: [] });
});

test("a rehearsal costs no trial when both references are stored", () => {
  const cases = casesOf(50);
  const stored = ["live", "stack"].flatMap((tree) => trialsOf(tree, cases, [0, 1]));
  const rehearse = (fixed) =>
    drive(
      (results) => rehearsalStep(terms, cases, results),
      cases,
      (tree, each) => Number(tree === "stack" && indexOf(each) < fixed),
      stored,
    );
  expect(rehearse(4)).toMatchObject({ ran: [], verdict: { passed: false } });
  expect(rehearse(5)).toMatchObject({ ran: [], verdict: { passed: true, after: { score: 0.1, cases: 50 } } });
});

test("a test spends a third of the error budget, down to a floor, and a promotion earns some back", () => {
  let budget = FULL_BUDGET;
  const alphas = Array.from({ length: 9 }, () => {
    const alpha = alphaOf(budget);
    budget = debit(budget, alpha);
    return alpha;
  });
  expect(alphas).toEqual([0.1, 0.066667, 0.044444, 0.02963, 0.02, 0.02, 0.02, 0.02, 0.02]);
  expect(budget).toEqual({ left: 0, spent: 0.340741 });
  expect(alphaOf(earnBack(budget))).toBe(0.066667);
  expect([isRenewed(["a", "b", "c"], ["a", "b"]), isRenewed(["a", "b", "c", "d"], ["a", "b"])]).toEqual([false, true]);
});
