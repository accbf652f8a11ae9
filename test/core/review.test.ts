import { expect, test } from "vitest";
import { fold } from "../../core/fold.ts";
import { basisOf, whyRest } from "../../core/fruitless.ts";
import { recordSection, tellable } from "../../core/proposing/record.ts";

const foldOf = (...events) =>
  fold(events.flat().map((event, index) => ({ revision: index + 1, at: "", events: [event] })));
const version = (name, origin, more = {}) => ({
  type: "version-made",
  version: { name, tree: name, origin, patches: [], ...more },
});
const started = (id, basis = "same") => ({ type: "cycle-started", cycle: { id, request: { kind: "run" }, basis } });
const ended = (cycle, outcome) => ({ type: "cycle-ended", cycle, end: { outcome } });
const staged = (cycle, id) => [
  { type: "patch-proposed", patch: { id, cycle, title: id, source: "model" } },
  { type: "patch-staged", cycle, patch: id, tree: id, screen: { fixed: [], broken: [], staged: true } },
];
const passed = (cycle, number, patches) => [
  started(cycle),
  ...patches.flatMap((id) => staged(cycle, id)),
  { type: "test-opened", test: { number, cycle, live: "v1", patches, alpha: 0.1 } },
  { type: "test-closed", cycle, test: number, verdict: { passed: true } },
  { type: "approval-wanted", cycle, test: number },
  ended(cycle, "awaiting-approval"),
];
const rejected = (patch, reason = "no") => ({ type: "patch-rejected", patch, rejection: { stage: "review", reason } });
const statuses = (state) => [...state.patches.values()].map(({ status }) => status);
const V1 = version("v1", "initial");

test.each([
  ["a hand edit", version("v2", "edit", { parent: "v1" }), "proposed"],
  ["another approval", version("v2", "cycle", { parent: "v1", patches: ["p2"], test: 2 }), "promoted"],
  ["a forced patch", version("v2", "forced", { parent: "v1", patches: ["p2"] }), "promoted"],
])("%s makes a waiting approval stale", (_what, move, second) => {
  const state = foldOf(V1, passed("c1", 1, ["p1"]), passed("c2", 2, ["p2"]), move);
  expect(statuses(state)).toEqual(["proposed", second]);
  expect(state.approvals).toEqual([]);
  expect(state.patches.get("p1").lapsed).toMatch(/tested against v1, and v2/);
});

test("rejecting one patch voids the test of its stack, and unstages what was screened on top of it", () => {
  const waiting = foldOf(V1, passed("c1", 1, ["p1", "p2"]), rejected("p1"));
  expect([statuses(waiting), waiting.approvals]).toEqual([["rejected", "proposed"], []]);
  const stack = foldOf(
    V1,
    started("c1"),
    ["p1", "p2", "p3"].flatMap((id) => staged("c1", id)),
    rejected("p2"),
  );
  expect([statuses(stack), stack.stack]).toEqual([["staged", "rejected", "proposed"], [{ patch: "p1", tree: "p1" }]]);
});

test("a promotion's hook that has not run is dropped by a rollback", () => {
  const due = { type: "delivery-due", step: "onPromote", version: "v2" };
  const promoted = [V1, version("v2", "forced", { parent: "v1" }), due];
  expect(foldOf(promoted).deliveries).toHaveLength(1);
  expect(foldOf(promoted, { type: "rolled-back", to: "v1" }).deliveries).toEqual([]);
});

test.each([
  ["The tone is wrong", true],
  ["It gets t-17 wrong", true],
  ["It gets H-42 wrong", false],
  ["It fails on 'Where is my BLUE parcel from Lyon today'", false],
])("a reviewer's reason is passed on unless it tells of a held-out case: %s", (reason, told) => {
  const cases = [
    { id: "t-17", input: "please reset my password now", expected: "account", split: "train", vars: {} },
    { id: "h-42", input: "where is my blue parcel from Lyon today", expected: "shipping", split: "holdout", vars: {} },
  ];
  const later = Array.from({ length: 20 }, (_, index) => staged("c1", `p${index + 2}`)).flat();
  const { patches } = foldOf(V1, started("c1"), staged("c1", "p1"), rejected("p1", reason), later);
  const record = recordSection(
    tellable(patches.values()).map((patch) => ({ patch, diff: "" })),
    { tests: [] },
    cases,
    10_000,
  );
  expect([record.includes(reason), record.includes("A person turned it down")]).toEqual([told, !told]);
});

test("the schedule rests only after enough fruitless cycles on what it would see again", () => {
  const cycles = (...outcomes) =>
    outcomes.flatMap((outcome, index) => [started(`c${index + 1}`), ended(`c${index + 1}`, outcome)]);
  const rests = (events, basis = "same") => Boolean(whyRest(foldOf(V1, events), basis, 2));
  const barren = cycles("no-improvement", "failed", "nothing-to-fix");
  expect(rests(barren)).toBe(true);
  expect(rests(barren, "new cases")).toBe(false);
  expect(rests([...barren, { type: "schedule-changed", schedule: {} }])).toBe(false);
  expect(rests(cycles("no-improvement", "failed", "cancelled"))).toBe(false);
  expect(rests(cycles("no-improvement", "promoted", "no-improvement"))).toBe(false);
  expect(rests([...barren, started("c4"), ...staged("c4", "p1"), ended("c4", "inconclusive")])).toBe(false);
});

test("a change of what gc keeps ends no rest, and one of the proposer does", () => {
  const basis = (config) => basisOf({ suite: "s", config }, "tree");
  expect(basis({ gc: { keep: 1000 } })).toBe(basis({}));
  expect(basis({ proposer: { patches: 2 } })).not.toBe(basis({}));
});
