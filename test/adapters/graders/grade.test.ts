import { expect, test } from "vitest";
import { checkGradable, grade } from "../../../adapters/graders/grade.ts";
import type { GraderConfig } from "../../../core/config.ts";

const row = (expected?: string) => ({
  id: "1",
  input: "q",
  expected,
  vars: { city: "Oslo" },
  mustPass: false,
  source: "c.csv:9",
});

test.each([
  ["equals", "a\nb", " a\r\nb\n", true],
  ["equals", "café au lait", "cafe\u0301\u00a0au lait", true],
  ["equals", "007", "7", false],
  ["equals", "billing", "Billing", false],
  ["contains", "refund", "a refund is due", true],
  ["contains", "refund", "", false],
  ["number", "9 * 2 = <<9*2=18>>18\n#### 18", "First 9, so she makes $18.", true],
  ["number", "1,234.5", "**1234.50**", true],
  ["number", "1234567", "about $1,234,567 in all", true],
  ["number", "-5", "a loss: -$5", true],
  ["number", "-5", "$-5", true],
  ["number", "-5", "−5 °C", true],
  ["number", "5", "-5", false],
  ["number", "5", "3-5", true],
  ["number", "3", "1,2,3", true],
  ["number", "0.5", "p = .5", true],
  ["number", "18", "18 m2", true],
  ["number", "1000", "1e3", true],
  ["number", "0", "-0.0", true],
  ["number", "18", "18, or maybe 19", false],
  ["number", "18", "eighteen", false],
  ["number", "12345678901234567890", "12345678901234567891", false],
] as const)("%s: %j against %j passes: %s", (type, expected, output, pass) => {
  expect(grade([{ type }], row(expected), output)).toMatchObject({ pass, score: Number(pass) });
});

test("a tolerance includes its bound", () => {
  const passes = (output: string) => grade([{ type: "number", tolerance: 0.1 }], row("1"), output).pass;
  expect(["1.1", "0.9", "1.11"].map(passes)).toEqual([true, true, false]);
});

test("every grader must pass, the score is their mean, and the reason is about those that failed", () => {
  const graders: GraderConfig[] = [{ type: "contains" }, { type: "contains", value: "in {{ City }}" }];
  expect(grade(graders, row("rain"), "rain in Rome")).toEqual({
    pass: false,
    score: 0.5,
    reason: 'expected to contain "in Oslo", got "rain in Rome"',
  });
});

test("a reason tells a wrong format from a wrong answer", () => {
  const reason = (output: string) => grade([{ type: "equals" }], row("no"), output).reason;
  expect(reason("No")).toMatch(/letter case/);
  expect(reason("I say no.")).toMatch(/with other text/);
  expect(reason("nothing")).toBe('expected "no", got "nothing"');
});

test.each(["equals", "contains", "number"] as const)("%s gives one short line for a huge output", (type) => {
  const { reason } = grade([{ type }], row("42"), `${"1,\n".repeat(100_000)}${"9".repeat(100_000)}`);
  expect(reason).toMatch(/^.{1,500}$/);
});

test.each<[GraderConfig, string | undefined, RegExp]>([
  [{ type: "equals" }, undefined, /no expected answer/],
  [{ type: "equals", value: "{{town}}" }, "x", /\{\{town\}\}/],
  [{ type: "contains", value: " " }, "x", /empty answer/],
  [{ type: "number" }, "many", /no number/],
  [{ type: "number" }, "1,5", /decimal comma/],
  [{ type: "number" }, "0,125", /decimal comma/],
  [{ type: "number" }, "1.234,56 €", /decimal comma/],
  [{ type: "number" }, "1/2", /2 numbers/],
])("%j with the answer %j is refused before any trial", (grader, expected, message) => {
  expect(() => checkGradable([grader], [row(expected)])).toThrow(new RegExp(`^c.csv:9: .*${message.source}`));
});
