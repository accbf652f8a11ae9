import { expect, test } from "vitest";
import { MECHANISMS } from "../../../core/proposing/mechanisms.ts";
import { nextInQueue } from "../../../core/proposing/queue.ts";
import { COMPONENTS } from "../../../core/records.ts";

const weakness = (id, component, count) => ({ id, component, count });
const AGENT = { code: true, steps: true };
const tried = (mechanism, rest = {}) => ({
  ...{ mechanism, weakness: "w9", status: "rejected", stage: "screen", screen: { staged: false, gain: 0 } },
  component: MECHANISMS.find(({ name }) => name === mechanism).component,
  ...rest,
});

/** The order in which a cycle would ask, if every patch lost. */
function order(weaknesses, { patches = [], harness = AGENT, most = 4, first } = {}) {
  const asks = [];
  for (const all = [...patches]; asks.length < most; ) {
    const next = nextInQueue({ weaknesses, asks, patches: all, harness, first });
    if (!next) break;
    const patch = tried(next.menu[0].name, { weakness: next.weakness.id });
    asks.push({ weakness: patch.weakness, mechanism: patch.mechanism, patch });
    all.push(patch);
  }
  return asks.map((ask) => `${ask.weakness} ${ask.mechanism}`);
}

test("the catalogue reaches every component, with best-of-N, self-checks and self-repair", () => {
  expect(new Set(MECHANISMS.map(({ component }) => component))).toEqual(new Set(COMPONENTS));
  expect(MECHANISMS.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["best-of-n", "self-check", "self-repair"]),
  );
});

test("no pair of a weakness and a mechanism comes twice in a cycle, and the queue ends", () => {
  const all = order([weakness("w1", "context", 9), weakness("w2", "state", 2)], { most: 100 });
  expect([all.length, new Set(all).size]).toEqual([2 * MECHANISMS.length, 2 * MECHANISMS.length]);
});

test("the largest weakness goes first, in its own component, and smaller ones get their turn", () => {
  const asked = order([weakness("w1", "context", 4), weakness("w2", "observation", 10)]);
  expect(asked[0]).toBe("w2 shape-result");
  expect(asked).toContain("w1 state-rule");
});

test("patches for one weakness spread over the components", () => {
  const components = order([weakness("w1", "context", 9)]).map((each) => tried(each.split(" ")[1]).component);
  expect(new Set(components).size).toBeGreaterThanOrEqual(3);
});

test("what was promoted moves a mechanism up, and what lost moves it and its component down", () => {
  const first = (patches) => order([weakness("w1", "context", 5)], { patches, most: 1 })[0];
  expect(first([])).toBe("w1 state-rule");
  expect(first([tried("prune-prompt", { status: "promoted" })])).toBe("w1 prune-prompt");
  expect(first([tried("state-rule")])).toBe("w1 add-examples");
  expect(first(["state-rule", "add-examples", "prune-prompt"].map((name) => tried(name)))).toBe("w1 constrain-output");
});

test("invariant 1: how a staged patch fared at the gate does not move the queue, unless it was promoted", () => {
  const screen = { staged: true, gain: 0.1 };
  const menu = (rest) =>
    nextInQueue({
      ...{ weaknesses: [weakness("w1", "context", 5)], asks: [], harness: AGENT },
      patches: [tried("self-repair", { screen }), tried("self-check", { screen, ...rest })],
    }).menu;
  const waiting = menu({ status: "staged", stage: undefined });
  expect(menu({ stage: "gate" })).toEqual(waiting);
  expect(menu({ stage: "guardrail", private: true })).toEqual(waiting);
  expect(menu({ status: "promoted" })).not.toEqual(waiting);
});

test("mechanisms that the harness has no place for come last", () => {
  const asked = order([weakness("w1", "action", 5)], { harness: { code: false, steps: false } });
  for (const each of asked) {
    const { prose, steps } = MECHANISMS.find(({ name }) => each.endsWith(` ${name}`));
    expect([prose, steps]).toEqual([true, undefined]);
  }
});

test("under the cost objective, mechanisms that save come first", () => {
  const weaknesses = [weakness("w1", "context", 5)];
  const { menu } = nextInQueue({ weaknesses, asks: [], patches: [], harness: AGENT, objective: "cost" });
  expect(menu.slice(0, 3).map(({ name }) => name)).toEqual(["prune-prompt", "constrain-output", "add-tool"]);
});

test("mechanisms that go first take the weaknesses by size, and then the queue goes on", () => {
  const weaknesses = [weakness("w1", "context", 4), weakness("w2", "observation", 10)];
  const asked = order(weaknesses, { first: ["add-examples", "restate-task"], most: 5 });
  expect(asked).toEqual([
    "w2 add-examples",
    "w1 add-examples",
    "w2 restate-task",
    "w1 restate-task",
    "w2 shape-result",
  ]);
});
