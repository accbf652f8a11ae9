import fc from "fast-check";
import { expect, test } from "vitest";
import { grouped, usd } from "../../core/format.ts";

test("numbers read as Intl would write them", () => {
  fc.assert(fc.property(fc.maxSafeInteger(), (n) => grouped(n) === n.toLocaleString("en-US")));
  expect([grouped(999), grouped(-1000), grouped(1234.5)]).toEqual(["999", "-1,000", "1,234.5"]);
  const small = fc.integer({ min: 1, max: 9999 });
  fc.assert(
    fc.property(small, fc.integer({ min: 5, max: 10 }), (digits, places) => {
      const amount = Number(`${digits}e-${places}`);
      expect(usd(amount)).toBe(`$${amount.toLocaleString("en-US", { maximumSignificantDigits: 2 })}`);
    }),
    { numRuns: 1000 },
  );
});
