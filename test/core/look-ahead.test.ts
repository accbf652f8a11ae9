import fc from "fast-check";
import { expect, test } from "vitest";
import { Config } from "../../core/config.ts";
import { RULE } from "../../core/evidence.ts";
import { hashOf } from "../../core/hash.ts";
import { fillSlots } from "../../core/look-ahead.ts";
import { policyTerms, raceStep, testStep } from "../../core/policies/policy.ts";
import { trialsOf } from "../../core/trial.ts";
import { verify } from "../../service/verify.ts";
import { seeded } from "../properties/seeded.ts";
import { gateRig, suiteOf } from "../support/gate-rig.ts";
import { observe } from "../support/guard-worlds.ts";
import { casesOf, drive, randomFrom } from "../support/suites.ts";

const configOf = (objective) =>
  Config.parse({ harness: { path: ".", command: "x" }, evals: { cases: "c.csv" }, gate: { objective } });
const terms = { number: 1, rule: RULE, alpha: 0.1, seed: "gate:1", repeats: 1, liveTree: "live", stackTree: "stack" };

const RACES = {
  screen: (config, cases) => (results) =>
    raceStep(config, { tree: "stack", reference: { tree: "live", repeats: [0] }, cases, seed: "s" }, results),
  test: (config, cases) => (results) => testStep({ ...terms, ...policyTerms(config) }, cases, results),
};

/** Each trial has its own luck, whenever it runs. One in fifty errs. */
const worldOf = (seed, gain) =>
  observe((isStack, index, repeat) => {
    const random = randomFrom(seed + 7919 * (2 * index + Number(isStack)) ** 2 + 104_729 * repeat);
    const [, errs, luck] = [random(), random() < 0.02, random()];
    return { score: errs ? null : luck < 0.5 + (isStack ? gain : 0), tokens: isStack ? 100 - 100 * gain : 100 };
  });

test.each([
  ["screen", "score"],
  ["screen", "cost"],
  ["test", "score"],
  ["test", "cost"],
])("the %s for %s has the same verdict with any number of slots, for at most one round more", (race, objective) => {
  const cases = casesOf(150, (index) => ({
    split: "holdout",
    group: index % 10 < 2 ? `g${Math.floor(index / 10)}` : "",
  }));
  const step = RACES[race](configOf(objective), cases);
  let filled = 0;
  fc.assert(
    fc.property(
      fc.nat(1e6),
      fc.constantFrom(-0.3, 0, 0.1, 0.4),
      fc.integer({ min: 21, max: 70 }),
      (seed, gain, slots) => {
        function ahead(results) {
          const next = step(results);
          if (!("run" in next)) return next;
          const run = fillSlots(next, slots, Infinity);
          filled += run.length - next.run.length;
          return { run };
        }
        const [plain, eager] = [step, ahead].map((each) =>
          drive(each, cases, worldOf(seed, gain), trialsOf("live", cases, [0])),
        );
        expect(eager.verdict).toEqual(plain.verdict);
        expect(eager.ran.length - plain.ran.length).toBeLessThan(slots);
        expect(new Set(eager.ran.map((trial) => JSON.stringify(trial))).size).toBe(eager.ran.length);
      },
    ),
    seeded(15),
  );
  expect(filled).toBeGreaterThan(0);
});

test("a screen with a safe lead runs the very same trials in fewer batches, even if all that is left breaks", () => {
  const cases = casesOf(300);
  const step = RACES.screen(configOf("score"), cases);
  const keysOf = ({ ran }) => ran.map((trial) => JSON.stringify(trial)).sort();
  let saved = 0;
  fc.assert(
    fc.property(fc.integer({ min: 30, max: 200 }), fc.constantFrom(0, 1, 3), (failing, breaksEvery) => {
      const world = observe((isStack, index) => ({
        score: index < failing ? isStack : !isStack || !breaksEvery || index % breaksEvery > 0,
      }));
      const [plain, eager] = [(next) => next.run, (next) => fillSlots(next, 8, Infinity)].map((batchOf) => {
        let batches = 0;
        function batched(results) {
          const next = step(results);
          batches += 1;
          return "run" in next ? { run: batchOf(next) } : next;
        }
        return { ...drive(batched, cases, world, trialsOf("live", cases, [0])), batches };
      });
      expect([eager.verdict, keysOf(eager)]).toEqual([plain.verdict, keysOf(plain)]);
      saved += plain.batches - eager.batches;
    }),
    seeded(30),
  );
  expect(saved).toBeGreaterThan(30);
});

test("what is certain joins a batch only if the budget covers all of it", () => {
  const step = { run: Array(20).fill("wanted"), ahead: (count) => Array(count).fill("next"), certain: 60 };
  expect([80, 79].map((room) => fillSlots(step, 8, room).length)).toEqual([80, 20]);
  expect(fillSlots(step, 32, Infinity).length).toBe(96);
});

test("a screen that runs ahead still reaches its verdict on a budget that only just covers it", () => {
  const [cases, repeats] = [casesOf(150), [0, 1]];
  const screen = { tree: "stack", reference: { tree: "live", repeats }, cases, seed: "s" };
  const step = (results) => raceStep(configOf("score"), screen, results);
  fc.assert(
    fc.property(fc.nat(1e6), (seed) => {
      // The patch changes nothing, so its lucky first runs do not hold up, and the screen stops between two passes.
      const luck = (...trial) => Number.parseInt(hashOf([seed, trial]).slice(0, 2), 16) / 256;
      const world = observe((...trial) => ({ score: luck(...trial) < (trial[1] % 2 ? 0.9 : 0.1) }));
      const play = (each) => drive(each, cases, world, trialsOf("live", cases, repeats));
      let room = play(step).ran.length;
      play((results) => {
        const next = step(results);
        if (!("run" in next)) return next;
        expect(next.run.length).toBeLessThanOrEqual(room);
        const run = fillSlots(next, 32, room);
        room -= run.length;
        return { run };
      });
    }),
    seeded(60),
  );
});

test("idle slots are filled in pairs, within the budget, and only when there are over 20", () => {
  const step = { run: Array(20).fill("wanted"), ahead: (count) => Array(count).fill("next") };
  const sizeFor = (slots, room = Infinity) => fillSlots(step, slots, room).length;
  expect([8, 20, 21, 32, 33].map((slots) => sizeFor(slots))).toEqual([20, 20, 20, 32, 32]);
  expect([sizeFor(32, 25), sizeFor(32, 20)]).toEqual([24, 20]);
});

test("a cycle that runs ahead promotes on the same certificate, and verifies", async () => {
  async function cycleAt(concurrency) {
    const play = (has, index) => ({ score: has("a") || index % 3 > 0 });
    const rig = await gateRig({ config: { concurrency }, cases: suiteOf(70, 100), play });
    const { outcome, certificate, trials } = await rig.submit("a");
    expect([outcome, (await verify(rig.project)).problems]).toEqual(["promoted", []]);
    return { trials, differences: certificate.differences };
  }
  const [usual, wide] = [await cycleAt(8), await cycleAt(64)];
  expect(wide.differences).toEqual(usual.differences);
  expect(wide.trials).toBeGreaterThan(usual.trials);
});

test("invariant 6: however many slots there are, a small pilot shows that the budget is too small", async () => {
  let trials = 0;
  function play() {
    trials += 1;
    return { score: 1, ms: 600_000 };
  }
  const rig = await gateRig({ config: { concurrency: 64, budget: { time: "1m" } }, cases: suiteOf(40, 40), play });
  await expect(rig.submit("a")).rejects.toThrow(/budget.time is .* too small for one cycle/);
  expect(trials).toBe(8);
});
