import { expect, test } from "vitest";
import { screenStep } from "../../core/screen.ts";
import { smokeStep } from "../../core/smoke.ts";
import { tStatistic, wilson } from "../../core/stats.ts";
import { trialsOf } from "../../core/trial.ts";
import { casesOf, drive, indexOf } from "../support/suites.ts";

const cases = casesOf(100);
const screen = { tree: "patch", reference: { tree: "stack", repeats: [0, 1] }, cases, seed: "screen:p1" };
const onPatch = (step, patchScore, stackScore = (each, _repeat) => indexOf(each) % 2) =>
  drive(
    step,
    cases,
    (tree, each, repeat) => (tree === "patch" ? patchScore(each) : stackScore(each, repeat)),
    trialsOf("stack", cases, [0, 1]),
  );
const race = (patchScore) => onPatch((results) => screenStep(screen, results), patchScore);

test("the t-statistic and Wilson's interval have their textbook values", () => {
  expect(tStatistic([1, 0, 0, 1, -1, 1])).toBeCloseTo(1);
  expect([tStatistic([1, 1]), tStatistic([0, 0]), tStatistic([-1, -1])]).toEqual([Infinity, 0, -Infinity]);
  expect(wilson(0.8, 100)).toEqual([expect.closeTo(0.7112, 3), expect.closeTo(0.8666, 3)]);
});

test("a harmful patch is dropped after 40 trials", () => {
  const { verdict, ran } = race(() => 0);
  expect([verdict.staged, verdict.stoppedEarly, ran.length]).toEqual([false, true, 40]);
});

test("an inert patch is dropped when the rising bar passes 0", () => {
  const { verdict, ran } = race((each) => indexOf(each) % 2);
  expect([verdict.staged, verdict.fixed, verdict.broken, ran.length]).toEqual([false, [], [], 160]);
});

test("a helpful patch is staged after two passes, on repeats that are not the reference's", () => {
  const { verdict, ran } = race((each) => (indexOf(each) < 6 ? 1 : indexOf(each) % 2));
  expect(verdict).toMatchObject({ staged: true, pairs: 200, gain: 0.03, broken: [] });
  expect(verdict.fixed.sort()).toEqual(["k0", "k2", "k4"]);
  expect(ran.filter(({ repeat }) => repeat < 2)).toEqual([]);
});

test("a gain within the noise is not staged", () => {
  const { verdict } = race((each) => (indexOf(each) < 21 ? 1 - (indexOf(each) % 2) : indexOf(each) % 2));
  expect(verdict.staged).toBe(false);
  expect(verdict.t).toBeLessThan(0.8);
});

test("a smoke trial stops at the first answer, and gives up after three trials without one", () => {
  const smoke = (patchScore) => onPatch((results) => smokeStep(screen, results), patchScore);
  expect(smoke(() => 0)).toEqual({ verdict: {}, ran: [expect.anything()] });
  expect(smoke(() => null)).toMatchObject({ verdict: { problem: "scripted" }, ran: { length: 3 } });
});
