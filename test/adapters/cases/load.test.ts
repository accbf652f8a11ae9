import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadCases } from "../../../adapters/cases/load.ts";
import { Config } from "../../../core/config.ts";
import { folderWith } from "../../support/folder-with.ts";
import { readCases } from "../../support/read-cases.ts";

test("files and globs are each read once, in a fixed order", async () => {
  const dir = folderWith({
    "a [1].csv": "input\nx\n",
    "more/c.jsonl": '{"question":"z"}',
    "more/b.tsv": "prompt\tanswer\ny\t1\n",
    "more/~$b.tsv": "\0",
  });
  const { rows, files } = await loadCases(
    dir,
    Config.shape.evals.parse({ cases: ["a [1].csv", "more/*", "more/b.tsv"] }),
  );
  expect(files).toEqual(["a [1].csv", "more/b.tsv", "more/c.jsonl"].map((file) => join(dir, file)));
  expect(rows.map((row) => row.source)).toEqual(["a [1].csv:2", "more/b.tsv:2", "more/c.jsonl:1"]);
});

test.each([
  ["gone.csv", /names gone.csv, but there is no such file/],
  ["*.jsonl", /no such file/],
  ["tasks", /folder tasks.*not supported/],
  ["tasks/a.xlsx", /Save it as CSV or JSONL/],
])("naming %s is refused with the fix", async (cases, message) => {
  await expect(readCases({ "tasks/a.xlsx": "" }, { cases })).rejects.toThrow(message);
});

test("an id used twice names both places", async () => {
  const files = { "a.csv": "id,input\n1,x\n", "b.jsonl": '{"id":1,"input":"y"}' };
  await expect(readCases(files)).rejects.toThrow(/b.jsonl:1: the id "1" is already used at a.csv:2/);
});

test("made ids are unique, and stay with their cases when the file is reordered and renamed", async () => {
  const line = fc.tuple(fc.constantFrom("a", "b"), fc.constantFrom("1", "2"), fc.constantFrom("", "fr")).map(String);
  const orders = fc
    .array(line, { minLength: 1 })
    .chain((lines) => fc.tuple(fc.constant(lines), fc.shuffledSubarray(lines, { minLength: lines.length })));
  const read = (name: string, lines: string[]) => readCases({ [name]: ["input,expected,lang", ...lines].join("\n") });
  await fc.assert(
    fc.asyncProperty(orders, async ([lines, shuffled]) => {
      const [before, after] = [await read("a.csv", lines), await read("b.csv", shuffled)];
      const content = (rows: typeof before) => rows.map(({ source: _, ...row }) => JSON.stringify(row)).sort();
      expect(new Set(before.map((row) => row.id)).size).toBe(lines.length);
      expect(content(after)).toEqual(content(before));
    }),
    { seed: 7 },
  );
});

test("a made id tells nothing of the answer, the format or how an accent is stored", async () => {
  const [a] = await readCases({ "a.csv": "input,expected\ncafé,1\n" });
  const [b] = await readCases({ "b.jsonl": '{"question":"cafe\u0301","answer":2}' });
  expect(a?.id).toBe(b?.id);
});

test("100,000 cases load", async () => {
  const lines = Array.from({ length: 100_000 }, (_, i) => `"Case ${i}, with a comma",${i % 7}`);
  expect(await readCases({ "c.csv": ["input,expected", ...lines].join("\n") })).toHaveLength(100_000);
});
