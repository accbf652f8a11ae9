import type { Store } from "../../adapters/store/store.ts";
import { keyOf } from "../../core/failures.ts";
import type { Known } from "../../core/mining/identity.ts";
import type { Weakness } from "../../core/records.ts";
import type { State } from "../../core/state.ts";
import type { Production } from "./production.ts";

const MOST_TOLD = 20;

/** Every earlier weakness, with the failures that it last had. */
export async function knownWeaknesses({ blobs }: Store, state: State): Promise<Known[]> {
  const lists = new Map<string, Record<string, string[]>>();
  const known: Known[] = [];
  for (const weakness of state.weaknesses.values()) {
    const last = state.sightings.get(weakness.id)?.findLast(({ count }) => count > 0);
    const hash = state.minings.get(last?.mining ?? "")?.survey?.members;
    if (hash && !lists.has(hash)) lists.set(hash, await blobs.getJson(hash));
    known.push({ weakness, members: new Set(lists.get(hash ?? "")?.[weakness.id] ?? weakness.evidence.map(keyOf)) });
  }
  return known;
}

/**
 * The minings whose words may hold held-out text: those that read a trace which matches a case that was added since,
 * and those that were told of their weaknesses. A trace that is no longer stored cannot be cleared.
 */
async function taintedMinings(state: State, { open }: Pick<Production, "open">): Promise<Set<string>> {
  const tainted = new Set<string>();
  const clear = new Set<string>();
  for (const { id, survey } of state.minings.values()) {
    if (survey?.told.some((earlier) => tainted.has(earlier))) tainted.add(id);
    for (const trace of survey?.read ?? []) {
      if (tainted.has(id) || clear.has(trace)) continue;
      if (await open(trace)) clear.add(trace);
      else tainted.add(id);
    }
  }
  return tainted;
}

/**
 * The weaknesses that the miner is told of, the latest first. It gets their words and never their counts, and the
 * order does not depend on counts either, which may rest on traces that are held out by now.
 */
export async function tellableWeaknesses(state: State, production: Production): Promise<Weakness[]> {
  const tainted = await taintedMinings(state, production);
  const latest = new Map<string, Weakness>();
  for (const { id, weaknesses } of [...state.minings.values()].reverse()) {
    for (const weakness of tainted.has(id) ? [] : weaknesses)
      if (weakness.counted.read > 0 && !latest.has(weakness.id)) latest.set(weakness.id, weakness);
  }
  return [...latest.values()].slice(0, MOST_TOLD);
}
