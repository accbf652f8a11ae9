import type { GcConfig } from "./config/gc.ts";
import type { State } from "./state.ts";
import { sum } from "./stats.ts";
import { repeatNumbers } from "./trial.ts";

export interface Amount {
  count: number;
  bytes: number;
}

export const amountOf = (things: { bytes: number }[]): Amount => ({
  count: things.length,
  bytes: sum(things.map(({ bytes }) => bytes)),
});

/** A command may still be reading what it has just stored, and more spans may be on their way. */
export const LEAST_AGE_MS = 3_600_000;
/** A proposer is shown what the latest patches did. */
const LATEST_PATCHES = 8;
const WAITING = ["proposed", "staged", "awaiting-approval"];

interface TrialFacts {
  tree: string;
  repeat: number;
  scope: string;
  status: string;
}

/** Whether a cycle that is open, or yet to come, may read a trial's trace. It would not run the trial again to get it. */
export function futureNeed(state: State): (trial: TrialFacts) => boolean {
  const patches = [...state.patches.values()];
  const studied = [
    ...patches.filter(({ screen }) => screen).slice(-LATEST_PATCHES),
    ...patches.filter(({ status }) => WAITING.includes(status)),
  ];
  const inUse = new Set([
    state.live?.tree,
    ...state.stack.map(({ tree }) => tree),
    ...studied.flatMap(({ candidate }) => [candidate?.onto, candidate?.tree]),
  ]);
  // After a rollback, the miner reads that version's failures.
  const ofVersions = new Set([...state.versions.values()].map(({ tree }) => tree));
  return ({ tree, repeat, scope, status }) =>
    (state.cycles.has(scope) && !state.cycles.get(scope)?.end) ||
    (repeat < repeatNumbers.control && (inUse.has(tree) || (status === "fail" && ofVersions.has(tree))));
}

/** Is told of the traces that nothing needs, newest first, and says of each whether it stays. */
export function withinLimits({ keep = Infinity, keepSize = Infinity }: GcConfig, now: number) {
  let total = 0;
  return ({ at, bytes }: { at: number; bytes: number }): boolean => {
    total += bytes;
    return now - at < LEAST_AGE_MS || (now - at <= keep && total <= keepSize);
  };
}
