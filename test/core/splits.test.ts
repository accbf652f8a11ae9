import fc from "fast-check";
import { expect, test } from "vitest";
import { assignSplits, splitSizes } from "../../core/splits.ts";
import { rowsOf } from "../support/suites.ts";

function remembering() {
  const stored = new Map();
  return (rows) => {
    const { cases, changes } = assignSplits(rows, stored);
    for (const [key, record] of changes) stored.set(key, record);
    return { cases, changes, of: new Map(cases.map(({ id, split }) => [id, split])) };
  };
}
const sizes = (cases) =>
  ["train", "holdout", "sealed"].map((split) => cases.filter((each) => each.split === split).length);

test.each([
  [1, [1, 0, 0]],
  [61, [31, 30, 0]],
  [299, [150, 149, 0]],
  [300, [120, 120, 60]],
])("%i cases are split %j", (count, expected) => {
  expect(sizes(remembering()(rowsOf(count)).cases)).toEqual(expected);
  expect(Object.values(splitSizes(count))).toEqual(expected);
});

test("the first split depends on the cases' content, not on their order", () => {
  expect(remembering()(rowsOf(50).reverse()).of).toEqual(remembering()(rowsOf(50)).of);
});

test("cases that are added one at a time still fill both splits", () => {
  const assign = remembering();
  for (let count = 1; count < 20; count++) assign(rowsOf(count));
  expect(sizes(assign(rowsOf(20)).cases)).toEqual([10, 10, 0]);
});

test("a case keeps its split when its input is corrected, its answer changes or a column is added", () => {
  const assign = remembering();
  const { of } = assign(rowsOf(40));
  expect(assign(rowsOf(40, () => ({ expected: "y", vars: { note: "new" } }))).of).toEqual(of);
  expect(assign(rowsOf(40, (index) => ({ input: `corrected ${index}` }))).of).toEqual(of);
});

test("a file cannot move a train case to the holdout, but can move one to train, which is recorded", () => {
  const assign = remembering();
  const { of } = assign(rowsOf(10));
  expect(assign(rowsOf(10, () => ({ split: "holdout" }))).of).toEqual(of);
  const { cases, changes } = assign(rowsOf(10, () => ({ mustPass: true })));
  expect(sizes(cases)).toEqual([10, 0, 0]);
  expect([...changes.values()].map(({ moved }) => moved.from)).toEqual(new Array(5).fill("holdout"));
});

test("invariant 2: over any series of files, duplicates and groups share a split, and the only move is to train", () => {
  const row = fc.record({
    input: fc.nat(25),
    shout: fc.boolean(),
    group: fc.option(fc.nat(5), { freq: 2 }),
    split: fc.constantFrom(undefined, undefined, "holdout", "sealed"),
  });
  fc.assert(
    fc.property(fc.array(fc.array(row, { maxLength: 20 }), { maxLength: 5 }), (files) => {
      const assign = remembering();
      const history = new Map();
      for (const file of files) {
        const rows = rowsOf(file.length, (index) => {
          const { input, shout, group, split } = file[index];
          return {
            input: shout ? ` INPUT  ${input}` : `input ${input}`,
            group: group === null ? undefined : `g${group}`,
            split,
          };
        });
        const now = new Map();
        for (const [index, { split, group }] of assign(rows).cases.entries()) {
          for (const key of [file[index].input, ...(group ? [group] : [])]) {
            expect(split).toBe(now.get(key) ?? split);
            expect([history.get(key) ?? split, "train"]).toContain(split);
            now.set(key, split);
          }
        }
        for (const [key, split] of now) history.set(key, split);
      }
    }),
    { seed: 7, numRuns: 150 },
  );
});
