// The checks compare one input with one answer. A case with turns or assertions is shown to them once for each pair.
import type { Case } from "../case.ts";
import { isInverse, kindOf } from "../config/grader-kind.ts";
import type { GraderConfig } from "../config/graders.ts";

/** A turn that this many cases share, such as "Yes, please go ahead", is no case's own. */
const STOCK_TURN_CASES = 3;
const HOLDS_NO_ANSWER = ["is-json", "command", "cost", "latency"];
const QUOTED = /"((?:[^"\\\n]|\\.)+)"|'((?:[^'\\\n]|\\.)+)'/g;

export function ownTurns<T extends Pick<Case, "turns">>(cases: T[]): (each: T) => string[] {
  const sharers = new Map<string, number>();
  for (const { turns } of cases) for (const turn of new Set(turns)) sharers.set(turn, (sharers.get(turn) ?? 0) + 1);
  return ({ turns = [] }) => turns.filter((turn) => (sharers.get(turn) ?? 0) < STOCK_TURN_CASES);
}

const leavesOf = (value: unknown): string[] =>
  typeof value === "object" ? Object.values(value ?? {}).flatMap(leavesOf) : [String(value)];

/** The words that an output needs in order to pass. */
function answersIn(grader: GraderConfig): string[] {
  const { value, json } = grader;
  const kind = kindOf(grader);
  if (!value || isInverse(grader) || HOLDS_NO_ANSWER.includes(kind)) return [];
  if (json) return [value, ...leavesOf(JSON.parse(value))];
  if (/-(any|all)$/.test(kind)) return value.split(",");
  if (kind === "regex")
    return value
      .replace(/\\[a-z]|\(\?[:=]/gi, " ")
      .replace(/[\\^$()]/g, "")
      .split("|");
  if (kind !== "javascript" && kind !== "python") return [value];
  return [...value.matchAll(QUOTED)].map(([, double, single = ""]) => double ?? single);
}

const isPlain = ({ assert, turns, answers }: Case) => !assert && !turns && !answers;

/** Each of a case's own messages, with each of its answers. */
export function askedAndAnswered(cases: Case[]): Case[] {
  const turnsOf = ownTurns(cases);
  return cases.flatMap((each) => {
    if (isPlain(each)) return [each];
    const given = [
      each.expected ?? "",
      ...Object.values(each.answers ?? {}),
      ...(each.assert ?? []).flatMap(answersIn),
    ];
    const answers = [...new Set(given.map((answer) => answer.trim()).filter(Boolean))];
    return [each.input, ...turnsOf(each)].flatMap((input) =>
      (answers.length > 0 ? answers : [undefined]).map((expected) => ({ ...each, input, expected })),
    );
  });
}

/** Every text of a case, in the place of its answer. The input stays, since cases are told apart by it. */
export function everyText(cases: Case[]): Case[] {
  return cases.flatMap((each) => {
    if (isPlain(each)) return [each];
    const values = (each.assert ?? []).flatMap(({ value = "", json }) => (json ? leavesOf(JSON.parse(value)) : value));
    const texts = [...(each.turns ?? []), ...Object.values(each.answers ?? {}), ...values];
    return [each, ...texts.map((expected) => ({ ...each, expected }))];
  });
}
