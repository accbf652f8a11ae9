import type { Trace } from "../../trace.ts";

/** What an agent that makes one model call sends for every case. */
export interface Exchange {
  system: string;
  /** The inputs of the examples that it shows as earlier turns. */
  examples: string[];
  /** What its last message holds around the case's input. */
  before: string;
  after: string;
}

function exchangeIn({ calls: [call, ...later], input }: Trace): Exchange | undefined {
  const [first, last] = [call?.messages[0], call?.messages.at(-1)];
  if (later.length || call?.tools?.length || last?.role !== "user" || !input.trim()) return undefined;
  const [before, after, ...more] = last.content.split(input.trim());
  if (before === undefined || after === undefined || more.length) return undefined;
  const system = first?.role === "system" || first?.role === "developer" ? first.content : "";
  const earlier = call?.messages.slice(0, -1).filter(({ role }) => role === "user") ?? [];
  return { system, examples: earlier.map(({ content }) => content), before, after };
}

/** Undefined unless the traces of several cases agree on it, and so it holds nothing of any one case. */
export function exchangeOf(traces: Trace[]): Exchange | undefined {
  const found = traces.map(exchangeIn);
  const agree = new Set(found.map((each) => JSON.stringify(each))).size === 1;
  return agree && new Set(traces.map(({ input }) => input)).size > 1 ? found[0] : undefined;
}

/** The answers, if they are a closed list that the prompt spells out. Those of the most failures come first. */
export function labelsOf({ system }: Exchange, cases: { expected?: string; failed: boolean }[]): string[] {
  const misses = new Map<string, number>();
  for (const { expected = "", failed } of cases) misses.set(expected, (misses.get(expected) ?? 0) + Number(failed));
  const areListed = [...misses.keys()].every((label) => /\p{L}{2}/u.test(label) && system.includes(label));
  return areListed && misses.size > 1 ? [...misses].sort(([, a], [, b]) => b - a).map(([label]) => label) : [];
}
