import { expect, test } from "vitest";
import { fold } from "../../core/fold.ts";
import { outcomeOf, UNUSABLE } from "../../core/outcome.ts";
import { cycleOf } from "../../core/state.ts";

const stateAfter = (...decisions) =>
  fold(
    decisions
      .flat()
      .map((event, index) => ({ revision: index + 1, key: `${index}`, at: "", events: [event], hash: "" })),
  );
const version = (name, origin, parent, patches = []) => ({
  type: "version-made",
  version: { name, tree: name, origin, parent, patches },
});
const started = (id) => ({ type: "cycle-started", cycle: { id, request: { kind: "run" } } });
const ended = (cycle, outcome) => ({ type: "cycle-ended", cycle, end: { outcome } });
const staged = (cycle, id) => [
  { type: "patch-proposed", patch: { id, cycle } },
  { type: "patch-staged", cycle, patch: id, tree: id },
];
const promoted = (n) => [
  started(`c${n}`),
  ...staged(`c${n}`, `p${n}`),
  version(`v${n + 1}`, "cycle", `v${n}`, [`p${n}`]),
  ended(`c${n}`, "promoted"),
];
const statuses = ({ patches }) => [...patches.values()].map(({ status }) => status);

test("a rollback makes no version, unstages the stack, and can itself be undone", () => {
  const history = [
    version("v1", "initial"),
    promoted(1),
    promoted(2),
    started("c3"),
    staged("c3", "p3"),
    { type: "rolled-back", to: "v1" },
  ];
  const back = stateAfter(...history);
  expect([back.live.name, back.versions.size, back.stack, statuses(back)]).toEqual([
    "v1",
    3,
    [],
    ["rolled-back", "rolled-back", "proposed"],
  ]);
  expect(statuses(stateAfter(...history, { type: "rolled-back", to: "v2" }))).toEqual([
    "promoted",
    "rolled-back",
    "proposed",
  ]);
});

test("a stack is dropped in its tenth cycle unpromoted, not counting those with nothing to try", () => {
  const outcomeIn = (last, asks = true) => {
    const later = Array.from({ length: last - 1 }, (_, index) => [
      ended(`c${index + 1}`, "inconclusive"),
      started(`c${index + 2}`),
      ...(asks ? [{ type: "proposer-asked", cycle: `c${index + 2}` }] : []),
    ]);
    const state = stateAfter(version("v1", "initial"), started("c1"), staged("c1", "p1"), ...later);
    return outcomeOf(state, cycleOf(state, `c${last}`));
  };
  expect(outcomeIn(20, false).outcome).toBe("inconclusive");
  expect(outcomeIn(9).outcome).toBe("inconclusive");
  expect(outcomeIn(10)).toEqual({
    outcome: "no-improvement",
    reason: expect.stringContaining("not promoted in 10 cycles"),
  });
});

test("a cycle whose proposer gave no usable reply says that nothing was tried", () => {
  const reasonAfter = (what) => {
    const note = { type: "noted", cycle: "c1", note: `On w1, the proposer ${what}` };
    const state = stateAfter(version("v1", "initial"), started("c1"), [{ type: "proposer-asked", cycle: "c1" }, note]);
    return outcomeOf(state, cycleOf(state, "c1")).reason;
  };
  expect(reasonAfter("declined.")).toBe("The proposer offered no patch.");
  expect(reasonAfter(`${UNUSABLE} It is not JSON.`)).toMatch(/^Nothing was tried: .*proposer.model.*proposer.guided/);
});
