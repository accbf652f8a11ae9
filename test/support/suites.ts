import { assignSplits } from "../../core/splits.ts";

export const rowsOf = (count, extra = (_index) => ({}), from = 0) =>
  Array.from({ length: count }, (_, offset) => {
    const index = from + offset;
    return {
      id: `k${index}`,
      input: `input ${index}`,
      expected: "x",
      vars: {},
      mustPass: false,
      source: `cases.csv:${index + 2}`,
      ...extra(index),
    };
  });

export const casesOf = (count, extra = (_index) => ({})) =>
  assignSplits(
    rowsOf(count, (index) => ({ split: "train", ...extra(index) })),
    new Map(),
  ).cases;

/** Drives a step function to its verdict. `score` gives a trial's result, or null for an error. */
export function drive(step, cases, score, stored = []) {
  const byHash = new Map(cases.map((each) => [each.hash, each]));
  const key = (trial) => `${trial.tree}:${trial.case}:${trial.repeat}`;
  const results = new Map();
  const record = (trial) => {
    const value = score(trial.tree, byHash.get(trial.case), trial.repeat);
    results.set(
      key(trial),
      typeof value === "object" && value
        ? value
        : { score: value, ending: value === null ? null : "answered", reason: "scripted" },
    );
  };
  stored.forEach(record);
  const ran = [];
  for (;;) {
    const next = step((trial) => results.get(key(trial)));
    if ("verdict" in next) return { verdict: next.verdict, ran };
    ran.push(...next.run);
    next.run.forEach(record);
  }
}

export const indexOf = (each) => Number(each.id.slice(1));

/** A seeded stream of numbers in [0, 1). */
export function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
