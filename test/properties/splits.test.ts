import fc from "fast-check";
import { expect, test } from "vitest";
import { recordFaults, suiteAuditor } from "../../core/audit/suites.ts";
import { assignSplits, inputKey, splitSizes } from "../../core/splits.ts";
import { rowsOf } from "../support/suites.ts";
import { seeded } from "./seeded.ts";

/** Stores what changes, as the store does. A database gives its rows back in any order. */
function remembering() {
  const stored = new Map();
  function assign(rows, backwards = false) {
    const { cases, changes } = assignSplits(rows, backwards ? new Map([...stored].reverse()) : stored);
    for (const [key, record] of changes) stored.set(key, { ...record, caseId: (stored.get(key) ?? record).caseId });
    return { cases, changes };
  }
  return { stored, assign };
}

const splitsOf = ({ cases }) => Object.fromEntries(cases.map(({ id, split }) => [id, split]));
const shuffled = (list) => fc.shuffledSubarray(list, { minLength: list.length });

const linkedRows = fc
  .array(fc.record({ input: fc.nat(30), group: fc.option(fc.nat(6), { freq: 2 }), mustPass: fc.nat(12) }), {
    maxLength: 30,
    size: "max",
  })
  .map((all) =>
    rowsOf(all.length, (n) => ({
      input: `q${all[n].input}`,
      group: all[n].group === null ? undefined : `g${all[n].group}`,
      mustPass: all[n].mustPass === 5,
    })),
  );

test("invariant 2: the order of a file does not matter, and reading it again, renamed or in part, changes nothing", () => {
  const files = linkedRows.chain((rows) => fc.tuple(fc.constant(rows), shuffled(rows), fc.subarray(rows)));
  fc.assert(
    fc.property(files, ([rows, reordered, part]) => {
      const { assign } = remembering();
      const first = splitsOf(assign(rows));
      expect(splitsOf(remembering().assign(reordered))).toEqual(first);
      for (const again of [part, reordered.map((row) => ({ ...row, source: "renamed.csv:1" }))]) {
        const result = assign(again);
        expect(first).toMatchObject(splitsOf(result));
        expect(result.changes.size).toBe(0);
      }
    }),
    seeded(80),
  );
});

test("invariant 2: however a suite grows, no case moves, and the splits stay near their shares", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 6 }), (additions) => {
      const { assign } = remembering();
      let [count, before] = [0, {}];
      for (const added of additions) {
        count += added;
        const now = splitsOf(assign(rowsOf(count)));
        expect(now).toMatchObject(before);
        const train = Object.values(now).filter((split) => split === "train").length;
        expect(Math.abs(train - splitSizes(count).train)).toBeLessThanOrEqual(1);
        before = now;
      }
    }),
    seeded(40),
  );
});

test("invariant 2: a case that was in train stays there through any rewording, and verify can explain each move", () => {
  const row = fc.record({ wording: fc.nat(2), mustPass: fc.nat(3).map((n) => n === 0) });
  const file = fc.record({ rows: fc.array(row, { minLength: 4, maxLength: 4 }), backwards: fc.boolean() });
  fc.assert(
    fc.property(fc.array(file, { maxLength: 7 }), (files) => {
      const { stored, assign } = remembering();
      const [snapshots, last] = [[], new Map()];
      for (const { rows, backwards } of files) {
        const read = rowsOf(4, (n) => ({
          input: `question ${n}, wording ${rows[n].wording}`,
          mustPass: rows[n].mustPass,
        }));
        const { cases } = assign(read, backwards);
        for (const each of cases) {
          const was = last.get(each.id) ?? each.split;
          if (was !== each.split)
            expect(stored.get(inputKey(each))).toMatchObject({ split: "train", moved: { from: was } });
          last.set(each.id, each.split);
        }
        snapshots.push({ cases });
      }
      const faultsOf = suiteAuditor(stored);
      expect([...recordFaults(stored), ...snapshots.flatMap((each, n) => faultsOf(`c${n}`, each))]).toEqual([]);
    }),
    seeded(150),
  );
});
