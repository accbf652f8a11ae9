import { describe, expect, test } from "vitest";
import { trialsOf } from "../../core/trial.ts";
import { guardOver, normalFrom, sliceVetoRate } from "../support/guard-worlds.ts";
import { longTest } from "../support/long.ts";
import { casesOf, randomFrom } from "../support/suites.ts";

const rateOf = (runs, once) => Array.from({ length: runs }, once).filter(Boolean).length / runs;

test("with nothing to guard, no trial is run", () => {
  expect(guardOver(casesOf(30), () => ({}))).toEqual({ guardrails: [], ran: [] });
});

describe("must_pass", () => {
  const cases = casesOf(5, (index) => ({ mustPass: index === 0 }));

  test("a failure vetoes once further trials of both sides confirm it", () => {
    const { veto, ran } = guardOver(cases, (isPatch) => ({ score: !isPatch }));
    expect([veto, ran.length]).toEqual(["It breaks the must_pass case k0.", 12]);
    expect(guardOver(cases, (isPatch) => ({ score: isPatch ? null : 1 })).veto).toMatch(/k0/);
  });

  test("a fluke, an outage and a case that the live version fails too are not the patch's fault", () => {
    expect(guardOver(cases, (_isPatch, _index, repeat) => ({ score: repeat >= 100 })).veto).toBeUndefined();
    expect(guardOver(cases, () => ({ score: null })).veto).toBeUndefined();
    expect(guardOver(cases, () => ({ score: 0 })).veto).toBeUndefined();
  });

  test("a flaky case is rarely blamed on the patch, and one that the patch made flaky mostly is", () => {
    const random = randomFrom(3);
    const rate = (live, own) =>
      rateOf(1000, () => guardOver(cases, (isPatch) => ({ score: random() < (isPatch ? own : live) })).veto);
    expect(Math.max(rate(0.5, 0.5), rate(0.9, 0.9))).toBeLessThan(0.01);
    expect(rate(1, 0.3)).toBeGreaterThan(0.8);
    expect(rate(0.9, 0)).toBeGreaterThan(0.98);
  });
});

describe("cost and latency", () => {
  const cases = casesOf(30);
  const cost = (play) => guardOver(cases, play, { cost: 0.25 });
  const latency = (play, stored = []) => guardOver(cases, play, { latency: 0.5 }, stored);

  test("the limit itself is allowed, and a rise on a few cases counts towards the whole", () => {
    expect(cost((isPatch) => ({ tokens: isPatch ? 125 : 100 }))).toMatchObject({
      guardrails: [{ passed: true, text: "cost 100 tokens → 125 tokens a case (limit +25%)" }],
      ran: { length: 60 },
    });
    expect(cost((isPatch) => ({ tokens: isPatch ? 126 : 100 })).veto).toMatch(/^It costs 26% more/);
    expect(cost((isPatch, index) => ({ tokens: isPatch && index === 0 ? 1600 : 100 })).veto).toMatch(/50% more/);
    expect(cost((isPatch) => ({ tokens: isPatch ? 10 : 0 })).veto).toMatch(/^It costs more/);
    expect(cost(() => ({ tokens: 0 })).veto).toBeUndefined();
  });

  test("invariant 5: a trial that ends in an error is not a cheap one", () => {
    const play = (isPatch, index) => (!isPatch && index < 20 ? { score: null } : { tokens: 100 });
    expect(cost(play).guardrails).toMatchObject([{ passed: true, before: 100, after: 100 }]);
  });

  test("a stored timing from a quieter night is not compared", () => {
    const play = (_isPatch, _index, repeat) => ({ ms: repeat < 100 ? 100 : 900 });
    expect(latency(play, trialsOf("live", cases, [0, 1])).guardrails).toMatchObject([{ before: 900, after: 900 }]);
  });

  test("a few milliseconds do not veto, and one stall neither vetoes nor hides a slowdown", () => {
    expect(latency((isPatch) => ({ ms: isPatch ? 20 : 4 })).veto).toBeUndefined();
    const stall = (index, repeat) => (index === 3 && repeat === 100 ? 90_000 : 0);
    expect(latency((isPatch, ...at) => ({ ms: 1000 + (isPatch ? stall(...at) : 0) })).veto).toBeUndefined();
    expect(latency((isPatch, ...at) => ({ ms: isPatch ? 2000 : 1000 + stall(...at) })).veto).toMatch(
      /^It takes 100% longer than the live version, 1.0 s → 2.0 s a case on 30 train cases/,
    );
  });

  test("noisy timings veto a patch that is twice as slow, and not one that is as fast", () => {
    const normal = normalFrom(randomFrom(5));
    const rate = (factor) =>
      rateOf(100, () => latency((isPatch) => ({ ms: 1000 * (isPatch ? factor : 1) * Math.exp(0.5 * normal()) })).veto);
    expect(rate(1)).toBe(0);
    expect(rate(2)).toBeGreaterThan(0.85);
  });
});

test("a cost limit on an agent that calls no model does not claim to have measured anything", () => {
  const { guardrails } = guardOver(casesOf(4), () => ({ tokens: 0 }), { cost: 0.25 });
  expect(guardrails).toMatchObject([{ passed: true, text: "cost not seen, since no model was called (limit +25%)" }]);
});

describe("slices", () => {
  const cases = casesOf(40, (index) => ({ tags: [index < 4 ? "rare" : "usual"] }));
  const breaking = (count) => (isPatch, index) => ({ score: index < count ? !isPatch : index < 4 || isPatch });

  test("a gain elsewhere does not pay for a slice that loses three cases; two may be chance", () => {
    expect(guardOver(cases, breaking(3)).veto).toBe(
      'It does worse than the live version on 4 train cases tagged "rare": 100.0% → 25.0% (95% intervals 51–100% and 5–70%).',
    );
    expect(guardOver(cases, breaking(2)).guardrails).toMatchObject([{ passed: true, text: "no drop in 2 slices" }]);
    expect(guardOver(cases, breaking(4), { sliceDrop: undefined })).toEqual({ guardrails: [], ran: [] });
  });

  test("a drop that new trials do not show again does not veto, and a group counts once", () => {
    expect(guardOver(cases, (isPatch, _index, repeat) => ({ score: !isPatch || repeat >= 100 })).veto).toBeUndefined();
    const grouped = casesOf(10, (index) => ({ tags: ["one"], group: `g${Math.max(index, 3)}` }));
    expect(guardOver(grouped, breaking(4)).veto).toBeUndefined();
  });

  test("twenty small slices rarely veto a good patch, and one that it ruins mostly does", () => {
    expect(sliceVetoRate({ s: 2.2, size: 5, runs: 100 })).toBeLessThanOrEqual(0.02);
    expect(sliceVetoRate({ s: 2.2, size: 5, runs: 60, broken: 1 })).toBeGreaterThan(0.85);
  });

  longTest("the rates that docs/benchmarks.md gives", () => {
    const rows = [18, 5.5, 2.2].flatMap((s) =>
      [3, 5, 10, 25].map((size) => {
        const [good, half, all] = [0, 0.5, 1].map((broken) =>
          sliceVetoRate({ s, size, broken, runs: broken ? 150 : 500 }),
        );
        return { s, size, good, half, all };
      }),
    );
    console.table(rows);
    expect(Math.max(...rows.map(({ good }) => good))).toBeLessThan(0.03);
  });
});
