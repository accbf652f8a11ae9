import fc from "fast-check";
import { expect, test } from "vitest";
import { failureOf } from "../../core/failures.ts";
import { weaknessesOf } from "../../core/fold/mining.ts";
import { fold } from "../../core/fold.ts";
import { caseFinder } from "../../core/mining/case-finder.ts";
import { diagnosisSchema, verified } from "../../core/mining/diagnosis.ts";
import { findingsBySignal, withAlike, withUnexplained } from "../../core/mining/findings.ts";
import { identify } from "../../core/mining/identity.ts";
import { wordsOf } from "../../core/mining/likeness.ts";
import { createPhrases } from "../../core/mining/phrases.ts";
import { pickEvidence } from "../../core/mining/pick.ts";
import { storyOfImported, storyOfTrial } from "../../core/mining/story.ts";
import { redactor } from "../../core/traces/redact.ts";
import { assistant, call, FAILED, failingIn, importedTrace, user } from "../support/production.ts";
import { casesOf } from "../support/suites.ts";

const stories = new Map();
function kept(story, units = []) {
  stories.set(story.trace, story);
  return failureOf(story, units);
}
const failing = (each, { reason = "expected x", ending = "answered", ...trace } = {}) =>
  kept(
    storyOfTrial(
      each,
      { id: `t-${each.id}`, ending, reason },
      { input: each.input, calls: [], output: "y", stderr: "", ...trace },
    ),
    [each.unit],
  );
const fromProduction = (trace, units = []) => kept(storyOfImported(trace), units);
const passing = ({ id, unit, input }) => ({ trace: `p-${id}`, caseId: id, units: [unit], words: wordsOf(input) });
const materialOf = (failures, shown = failures, files = {}) => ({
  failures,
  shown,
  contrast: [],
  storyOf: ({ trace }) => stories.get(trace),
  files: new Map(Object.entries(files)),
});
const pick = (failures, train, passed = []) =>
  pickEvidence({ failures, passing: passed.map(passing) }, { seed: "c1", room: 100_000, train });

test.each([
  [200, 150, 12, 3],
  [20, 20, 5, 0],
  [20, 15, 4, 1],
  [200, 5, 2, 2],
  [200, 1, 0, 0],
  [3, 3, 0, 0],
])("of %i train cases with %i failures, %i are shown, and %i that pass", (size, failures, shown, contrast) => {
  const train = casesOf(size);
  const failed = train.slice(0, failures).map((each) => failing(each));
  expect(pick(failed, train, train.slice(failures))).toMatchObject({
    shown: { length: shown },
    contrast: { length: contrast },
  });
});

test("an imported trace that matches a train case counts towards the quarter of train", () => {
  const train = casesOf(12);
  const traces = failingIn("refund", "no", 14).map((trace, index) =>
    fromProduction(trace, train[index] ? [train[index].unit] : []),
  );
  const { shown } = pick(traces, train);
  expect([shown.length, shown.flatMap(({ units }) => units).length]).toEqual([5, 3]);
});

test("within a group, the traces with the most signals are read", () => {
  const plain = failingIn("refund", "no", 40);
  const worst = importedTrace([...plain[0].steps, user("That is wrong. I want to speak to a human.")], {
    outcome: FAILED,
  });
  expect(pick([...plain, worst].map((trace) => fromProduction(trace))).shown[0].trace).toBe(worst.id);
});

test("with no model, failures are grouped by signal, tool and reason, the largest group first", () => {
  const kinds = [
    ...new Array(4).fill({ ending: "crashed", reason: "it exited", stderr: 'File "/h/agent.py", line 3' }),
    ...new Array(5).fill({}),
    { reason: "a" },
    { reason: "b" },
  ];
  const traces = [...failingIn("refund", "bad amount", 3), ...failingIn("track", "503 Service Unavailable", 6)];
  const failures = [
    ...casesOf(11).map((each, index) => failing(each, kinds[index])),
    ...traces.map((trace) => fromProduction(trace)),
  ];
  const files = { "agent.py": "", "prompt.md": "", "tools.py": "def refund(): ..." };
  const findings = findingsBySignal(materialOf(failures, failures, files));
  expect(findings.map(({ title, members, blame, files }) => [title, members.length, blame, files])).toEqual([
    ["outage in track: reward is 0", 6, "outage", []],
    ["wrong answer: expected x", 5, "harness", ["prompt.md"]],
    ["crash: it exited", 4, "harness", ["agent.py"]],
    ["failure in refund: reward is 0", 3, "harness", ["tools.py"]],
    ["wrong answer, for various reasons", 2, "harness", ["prompt.md"]],
  ]);
  expect(findings[3].evidence[0]).toEqual({ trace: traces[0].id, step: 2, quote: "Error: bad amount" });
});

test("a failed call comes before a refusal as the failing step, even if a later call worked", () => {
  const refusal = [user("Change my flight."), assistant("I'm unable to change that booking.")];
  const booking = [user("Then find another."), call("search", "Error: no date", true), call("search", "HAT084")];
  expect([refusal, [...refusal, ...booking]].map((steps) => storyOfImported(importedTrace(steps)))).toMatchObject([
    { signal: "refusal", focus: [2] },
    { signal: "failure", tool: "search", focus: [4, 2] },
  ]);
});

const diagnosed = (material, ...weaknesses) =>
  verified(
    diagnosisSchema(4).parse({
      weaknesses: weaknesses.map((each) => ({
        cause: "c",
        title: "t",
        component: "action",
        blame: "harness",
        ...each,
      })),
    }),
    material,
  );

test("a quote is stored as the trace has it, with its step; an invented quote or file is dropped", () => {
  const steps = [user("Refund it"), call("refund", 'Error:\n  "Amount" (USD) is missing'), assistant("Done.")];
  const material = materialOf([fromProduction(importedTrace(steps, { outcome: FAILED }))], undefined, {
    "src/tools.py": "",
  });
  const quotes = ['error: \\"amount\\" (usd)', "Done […] x", "reward is 0", "never said", " "];
  const findings = diagnosed(
    material,
    { evidence: quotes.map((quote) => ({ failure: 1, quote })), files: ["tools.py", "invented.py"] },
    { evidence: [{ failure: 2, quote: "Done" }] },
  );
  expect(findings).toMatchObject([
    {
      files: ["src/tools.py"],
      evidence: [
        { quote: 'Error:\n  "Amount" (USD)', step: 2 },
        { quote: "Done", step: 3 },
        { quote: "reward is 0", step: null },
      ],
    },
  ]);
});

test("an unread failure counts for a weakness only if the most alike one that was read is in it", () => {
  const topics = ["lost parcel", "double charge", "lost parcel again", "double charge twice", "parcel lost abroad"];
  const failures = casesOf(6, (index) => ({ input: topics[index] ?? "lost parcel crash" })).map((each, index) =>
    failing(each, index === 5 ? { ending: "crashed" } : {}),
  );
  const material = materialOf(failures, failures.slice(0, 2));
  const [finding] = withAlike(diagnosed(material, { evidence: [{ failure: 1, quote: "lost" }] }), material);
  expect([finding.read, finding.members.map(({ caseId }) => caseId)]).toEqual([1, ["k0", "k2", "k4"]]);
});

test("a weakness that is given twice is one, with the failures of both", () => {
  const material = materialOf(casesOf(3).map((each) => failing(each)));
  const about = (failure, title) => ({ title, evidence: [{ failure, quote: "y" }] });
  const findings = diagnosed(material, about(1, "Dates"), about(2, "Sums"), about(3, "dates"));
  expect(findings.map(({ members }) => members.map(({ caseId }) => caseId))).toEqual([["k0", "k2"], ["k1"]]);
});

test("blaming the grader for one failure does not excuse the others", () => {
  const material = materialOf(casesOf(3).map((each) => failing(each)));
  const excuse = (also) => diagnosed(material, { blame: "grader", evidence: [{ failure: 1, quote: "y" }], also });
  expect(withUnexplained(excuse([]), material)).toMatchObject([
    { blame: "grader" },
    { blame: "harness", evidence: { length: 2 } },
  ]);
  expect(withUnexplained(excuse([2, 3]), material)).toHaveLength(1);
});

test("a weakness is known again by the miner's word, by its failures or by its wording, and an id is given once", () => {
  const base = { component: "action", blame: "harness", cause: "", counted: { read: 1 }, read: 1 };
  const known = [
    ["Dates", "Dates are sent in the wrong format.", ["a"]],
    ["No confirmation", "It acts before the user agrees.", ["b", "c"]],
    ["Refund amounts", "The refund tool gets cents for dollars.", ["d"]],
  ].map(([title, cause, members], index) => ({
    weakness: { ...base, id: `w${index + 1}`, title, cause },
    members: new Set(members),
  }));
  const found = (title, traces, rest = {}) => ({
    ...base,
    title,
    members: traces.map((trace) => ({ trace })),
    ...rest,
  });
  const findings = [
    found("Dates", ["y"]),
    found("Calendar trouble", ["x"], { sameAs: "w1" }),
    found("Hasty", ["b", "c", "e"]),
    found("Wrong refund amounts", ["z"], { cause: "The refund tool is given cents, not dollars." }),
    found("No confirmation", ["b", "c"], { blame: "label" }),
  ];
  expect(identify(findings, known)).toEqual(["w4", "w1", "w2", "w3", "w5"]);
});

test("an old ledger still folds, and a cycle keeps what it saw of a weakness that is described anew", () => {
  const weakness = { id: "w1", title: "Old", cause: "", component: "context", blame: "harness" };
  const old = { ...weakness, cycle: "c1", evidence: [{ caseId: "k1", trial: "t1", quote: "q" }] };
  const anew = { ...weakness, title: "New", evidence: [], counted: { train: 1, imported: 4, read: 2 } };
  const survey = { failures: { train: 2, imported: 9 }, wholeTrain: true, unnamed: [] };
  const state = fold(
    [
      { type: "cycle-started", cycle: { id: "c1" } },
      { type: "weaknesses-found", cycle: "c1", weaknesses: [old], shown: [] },
      { type: "traces-mined", mining: "m1", weaknesses: [anew], survey },
    ].map((event, index) => ({ revision: index + 1, at: "now", events: [event] })),
  );
  expect(weaknessesOf(state, "c1")).toMatchObject([
    { title: "Old", count: 1, trend: "new", files: [], evidence: [{ trace: "t1", trial: "t1", step: null }] },
  ]);
  expect(state.weaknesses.get("w1")).toMatchObject({ title: "New", cycle: null, count: 5, trend: "growing" });
});

test("invariant 1: a held-out case cannot be made into evidence", () => {
  expect(() => failing({ ...casesOf(1)[0], split: "holdout" })).toThrow("Only train cases");
});

test("every phrase that stands in a text is found, and no other", () => {
  const words = (most) => fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: most });
  const property = fc.property(fc.array(words(5)), words(12), (phrases, text) => {
    const index = createPhrases(() => ({}));
    for (const phrase of phrases) index.at(phrase).name = phrase.join("");
    const standing = phrases.map((phrase) => phrase.join("")).filter((name) => text.join("").includes(name));
    expect([...index.find(text)].map(({ value }) => value.name).sort()).toEqual([...new Set(standing)].sort());
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

const TEMPLATE = "You are given a message from a customer of ours, and have to route it well.";
const LONG = "the courier left my box of six wine glasses out in the rain beside the bins on Tuesday night";
const SUITE = casesOf(6, (index) => ({
  split: index ? "holdout" : "train",
  ...[
    { input: `${TEMPLATE} My card was charged twice.` },
    { input: `${TEMPLATE} ${LONG}` },
    { input: "Reset password" },
    { input: "Write to Ann.Lee@example.org about ORD-1234" },
    { input: "Hello there", turns: ["Where did my blue kettle get to?"] },
    { input: "我的包裹还没有到", id: "shop__ticket-4711" },
  ][index],
}));
const redact = { redact: ["ORD-\\d+"] };

test.each([
  ["a train case in the template that all share", user(SUITE[0].input), ["k0"]],
  ["the template alone", user(`${TEMPLATE} Something new.`), []],
  ["a part of a long input", user(`... ${LONG.slice(12, -6)} ...`), ["k1"]],
  ["a short input in a template", user('{"message":"RESET\\n\\tPASSWORD!"}'), ["k2"]],
  ["a short input that the agent happens to say", assistant("You can reset password and name."), []],
  ["a redacted input", user(redactor(redact)(SUITE[3].input)), ["k3"]],
  ["a re-cased and redacted input", user(redactor(redact)(SUITE[3].input.toLowerCase())), ["k3"]],
  ["a later turn of a case, in a tool's result", call("inbox", "where did my BLUE kettle get to"), ["k4"]],
  ["an input in a script with no spaces", user("客户：我的包裹 还没有到。"), ["shop__ticket-4711"]],
  ["an id", call("read", "/tasks/shop__ticket-4711/notes"), ["shop__ticket-4711"]],
])("invariant 1: a trace with %s matches the right cases", (_, step, ids) => {
  const find = caseFinder(SUITE, redact);
  expect(find({ steps: [user("Good day"), step] }).map(({ id }) => id)).toEqual(ids);
});
