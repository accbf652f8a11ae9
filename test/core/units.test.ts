import { expect, test } from "vitest";
import { seededOrder } from "../../core/hash.ts";
import { shuffledUnits, unitsOf } from "../../core/units.ts";

test("the order of units follows the seed and the cases, whatever was asked before and done with the answer", () => {
  const cases = Array.from({ length: 20 }, (_, n) => ({ hash: `h${n}`, unit: `u${n}` }));
  function expectOrder(seed) {
    const units = shuffledUnits(cases, seed);
    expect(units).toEqual(seededOrder(unitsOf(cases), seed, (unit) => unit.key));
    units.pop();
  }
  for (const seed of ["a", "a", "b"]) expectOrder(seed);
  cases[3] = { hash: "other", unit: "other" };
  expectOrder("b");
  cases.push({ hash: "more", unit: "more" });
  expectOrder("b");
});
