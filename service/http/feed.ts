import { z } from "@hono/zod-openapi";
import type { Project } from "../../adapters/project.ts";
import { journal } from "../../core/journal.ts";
import type { LedgerEntry, LedgerEvent } from "../../core/ledger.ts";
import { openCycle, type State } from "../../core/state.ts";
import { progressOf } from "../observer.ts";
import { instant, texts } from "../schemas/fields.ts";
import { Outcome, progressFields } from "../schemas/records.ts";

export const POLL_MS = 250;

const Happening = z.object({
  type: z.string().describe("Such as cycle-started, patch-staged, version-made, rolled-back or cycle-ended."),
  cycle: z.string().optional(),
  patch: z.string().optional(),
  version: z.string().optional(),
  outcome: Outcome.optional(),
  lines: texts.describe("It in sentences, if there is anything to tell a person."),
});

export const DecisionEvent = z.object({ revision: z.int(), at: instant, events: z.array(Happening) });
export const ProgressEvent = z.object({ cycle: z.string(), ...progressFields });

/** The stored shapes stay private: a client gets the ids, and asks for the records that it cares about. */
function idsOf(event: LedgerEvent): Omit<z.output<typeof Happening>, "type" | "lines"> {
  if (event.type === "cycle-started") return { cycle: event.cycle.id };
  if (event.type === "cycle-ended") return { cycle: event.cycle, outcome: event.end.outcome };
  if (event.type === "patch-proposed") return { cycle: event.patch.cycle, patch: event.patch.id };
  if (event.type === "test-opened") return { cycle: event.test.cycle };
  if (event.type === "version-made") return { version: event.version.name };
  if (event.type === "rolled-back") return { version: event.to };
  if (event.type === "pr-opened") return { version: event.pr.version };
  if (event.type === "delivery-ended") return { version: event.delivery.version };
  return {
    cycle: "cycle" in event ? event.cycle : undefined,
    patch: "patch" in event ? event.patch : undefined,
    version: "version" in event ? event.version : undefined,
  };
}

export function decisionOf({ revision, at, events }: LedgerEntry, state: State): z.output<typeof DecisionEvent> {
  return {
    revision,
    at,
    events: events.map((event) => ({ type: event.type, ...idsOf(event), lines: journal(event, state) })),
  };
}

/** Other processes write to the store too, so it is polled: once for all who listen. */
export function createFeed(project: Project) {
  async function read() {
    const state = await project.store.ledger.state();
    const open = openCycle(state);
    const progress: z.output<typeof ProgressEvent> | undefined = open && {
      cycle: open.id,
      ...(await progressOf(project, open.id)),
    };
    return { state, progress, entries: await project.store.ledger.entries() };
  }

  let last: { at: number; seen: ReturnType<typeof read> } | undefined;
  return () => {
    if (!last || performance.now() - last.at >= POLL_MS) last = { at: performance.now(), seen: read() };
    return last.seen;
  };
}
