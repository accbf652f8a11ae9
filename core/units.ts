import type { Case, Split } from "./case.ts";
import { compareText, seededOrder } from "./hash.ts";

/** Cases that are not independent of each other: duplicates, or one group. Statistics count a unit once. */
export interface Unit {
  key: string;
  cases: Case[];
}

export function unitsOf(cases: readonly Case[]): Unit[] {
  const units = new Map<string, Unit>();
  for (const each of [...cases].sort((a, b) => compareText(a.hash, b.hash))) {
    if (!units.get(each.unit)?.cases.push(each)) units.set(each.unit, { key: each.unit, cases: [each] });
  }
  return [...units.values()];
}

/** Each step of a race asks for the same order, and hashing a large suite for it would be a third of the step's time. */
let last: { cases: readonly Case[]; seed: string; units: Unit[] } | undefined;

export function shuffledUnits(cases: readonly Case[], seed: string): Unit[] {
  if (last?.seed !== seed || last.cases.length !== cases.length || last.cases.some((each, at) => each !== cases[at]))
    last = { cases: [...cases], seed, units: seededOrder(unitsOf(cases), seed, (unit) => unit.key) };
  return [...last.units];
}

export function inSplit(cases: readonly Case[], ...splits: Split[]): Case[] {
  return cases.filter((each) => splits.includes(each.split));
}
