import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { applyEdits } from "../../../core/patch/edits.ts";
import { exchangeOf, labelsOf } from "../../../core/proposing/guided/exchange.ts";
import { MOVES } from "../../../core/proposing/guided/moves.ts";
import { afterTheInput, asEarlierTurns, promptFileIn, userTurnIn } from "../../../core/proposing/guided/wiring.ts";

const treeOf = (files) =>
  new Map(Object.entries(files).map(([path, text]) => [path, { content: Buffer.from(text), executable: false }]));
const harnessOf = (files, editable = undefined) => ({ tree: treeOf(files), editable });

const js = (content) =>
  `const q = "Hi", none = "";\nconsole.log(JSON.stringify([\n  { role: "system", content: "S" },\n  { role: "user", content: ${content} },\n]));`;
const python = (content) =>
  `import json\nq = "Hi"\nprint(json.dumps([{'role': 'system', 'content': 'S'}, {'role': 'user', 'content': ${content}}]))`;

/** The messages that the program sends once it is edited. */
function sentAfter(file, code, edit) {
  const harness = harnessOf({ [file]: code });
  const edited = applyEdits(harness.tree, [edit(userTurnIn(harness))])
    .tree.get(file)
    .content.toString();
  const [program, flag] = file.endsWith(".py") ? ["python3", "-c"] : [process.execPath, "-e"];
  return JSON.parse(execFileSync(program, [flag, edited], { encoding: "utf8" })).map(({ content }) => content);
}

const AWKWARD = `"}, ]); $& \\ \${process.exit(3)} {q} ''' \n\u2028 é 😀`;

test.each([
  ["a.mjs", js("q"), "Hi"],
  ["a.mjs", js('[q, "a, }"].join(" ")'), "Hi a, }"],
  ["a.mjs", js("q || none"), "Hi"],
  ["a.mjs", js("q||none"), "Hi"],
  ["a.mjs", js("String(q) || String(none)"), "Hi"],
  ["a.mjs", js("q?q:none"), "Hi"],
  ["a.mjs", js("q").replaceAll("\n", "\r\n"), "Hi"],
  ["a.py", python('f"Ticket: {q}"'), "Ticket: Hi"],
  ["a.py", python('q if q else "none"'), "Hi"],
])("a model's words stay text in %s, form %#", (file, code, input) => {
  expect(sentAfter(file, code, (turn) => afterTheInput(turn, AWKWARD))).toEqual(["S", `${input}\n\n${AWKWARD}`]);
  const examples = [{ input: AWKWARD, reply: "r" }];
  expect(sentAfter(file, code, (turn) => asEarlierTurns(turn, examples))).toEqual(["S", AWKWARD, "r", input]);
});

test("there is no place for an edit unless one editable message holds the input", () => {
  expect(userTurnIn(harnessOf({ "a.mjs": js('"fixed"') }))).toBeUndefined();
  expect(userTurnIn(harnessOf({ "a.mjs": js("q"), "b.py": python("q") }))).toBeUndefined();
  expect(userTurnIn(harnessOf({ "a.mjs": js("q") }, ["*.md"]))).toBeUndefined();
  expect(userTurnIn(harnessOf({ "a.mjs": 'messages.push({ role: "user", content: q });' }))).toBeUndefined();
});

test("the prompt's file is the one that gives most of the system message", () => {
  const files = { "README.md": "Be kind.\nAbout us", "p.md": "Route each ticket.\n{{queues}}\nBe kind." };
  expect(promptFileIn(harnessOf(files), "Route each ticket.\n- billing\nBe kind.")).toBe("p.md");
  expect(promptFileIn(harnessOf(files), "Written in the code.")).toBeUndefined();
});

const trace = (input, { system = "Say billing or returns.", calls = 1 } = {}) => {
  const messages = [
    { role: "system", content: system },
    { role: "user", content: "<t>old</t>" },
    { role: "assistant", content: "billing" },
    { role: "user", content: `<t>${input}</t>` },
  ];
  return { input, calls: Array(calls).fill({ messages }) };
};
const exchange = exchangeOf([trace("one"), trace("two")]);

test("an exchange is what one call holds for every case alike", () => {
  expect(exchange).toEqual({
    system: "Say billing or returns.",
    examples: ["<t>old</t>"],
    before: "<t>",
    after: "</t>",
  });
  expect(exchangeOf([trace("one")])).toBeUndefined();
  expect(exchangeOf([trace("one"), trace("two", { system: "Retrieved for two." })])).toBeUndefined();
  expect(exchangeOf([trace("one", { calls: 2 }), trace("two", { calls: 2 })])).toBeUndefined();
});

test("labels are the answers that the prompt lists, the most missed first", () => {
  const cases = [
    { expected: "billing", failed: false },
    { expected: "returns", failed: true },
  ];
  expect(labelsOf(exchange, cases)).toEqual(["returns", "billing"]);
  expect(labelsOf(exchange, [...cases, { expected: "Paris", failed: true }])).toEqual([]);
});

test("an example that copies a case or an example is dropped, and too few of its own go back to the model", () => {
  const turn = userTurnIn(harnessOf({ "a.mjs": js("q") }));
  const copies = (text) => text.includes("copied");
  const move = MOVES["add-examples"]({ exchange, turn, labels: ["a", "b", "c"], mostExamples: 9, copies });
  const made = move.make({ a: "first", b: "copied", c: "third" });
  expect(made.title).toBe("Show 2 examples as earlier turns");
  expect(sentAfter("a.mjs", js("q"), () => made.edit)).toEqual(["S", "<t>first</t>", "a", "<t>third</t>", "c", "Hi"]);
  expect(move.make({ a: "first", b: "copied", c: "old" })).toEqual({ complaint: expect.stringContaining("copies") });
});
