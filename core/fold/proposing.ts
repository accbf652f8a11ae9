import type { LedgerEntry, LedgerEvent } from "../ledger.ts";
import type { Ask } from "../proposing/queue.ts";
import type { Cycle, Proposal } from "../records.ts";
import { cycleOf, patchOf, type State } from "../state.ts";
import { touch } from "./live.ts";

export type ProposingEvent =
  /** `mechanism` is the one that it was pointed to. */
  | { type: "proposer-asked"; cycle: string; weakness?: string; mechanism?: string }
  /** Whether or not a patch came of it. It does not count against `proposer.patches`. */
  | { type: "repair-asked"; cycle: string; patch: string }
  | { type: "patch-proposed"; patch: Proposal };

export function applyProposing(state: State, event: LedgerEvent, at: string): void {
  switch (event.type) {
    case "proposer-asked":
      cycleOf(state, event.cycle).proposals += 1;
      break;
    case "repair-asked":
      patchOf(state, event.patch).repairAsked = true;
      break;
    case "patch-proposed":
      state.patches.set(event.patch.id, { ...event.patch, status: "proposed", at });
      touch(state, event.patch.cycle, event.patch.id);
      break;
  }
}

/** What the proposer has been asked in a cycle, each with the last patch that came of it. */
export function asksIn(entries: readonly LedgerEntry[], state: State, cycle: string): Ask[] {
  const patches = [...state.patches.values()].filter(
    ({ cycle: own, repair }) => own === cycle && (!repair?.of || patchOf(state, repair.of).cycle === cycle),
  );
  return entries
    .flatMap(({ events }) => events)
    .flatMap((event) => (event.type === "proposer-asked" && event.cycle === cycle ? [event] : []))
    .map(({ weakness, mechanism }, position) => ({
      weakness,
      mechanism,
      patch: patches.findLast((patch) => patch.position === position),
    }));
}

/** The first patch that waits to be tried. A cycle that was given a patch tries no other. */
export function nextWaiting(state: State, { id, request }: Pick<Cycle, "id" | "request">): string | undefined {
  const patches = [...state.patches.values()];
  return patches.find(({ status, cycle }) => status === "proposed" && (request.kind !== "submit" || cycle === id))?.id;
}
