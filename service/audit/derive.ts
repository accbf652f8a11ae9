import { pino } from "pino";
import { baseline, sync } from "../../activities/baseline.ts";
import { check } from "../../activities/check.ts";
import { type CycleContext, cycleContext, type Turn } from "../../activities/cycle-context.ts";
import { finish, promote } from "../../activities/finish.ts";
import { gate, rehearse } from "../../activities/gate.ts";
import { mine } from "../../activities/mine.ts";
import { propose } from "../../activities/propose.ts";
import { screen } from "../../activities/screen.ts";
import type { Project } from "../../adapters/project.ts";
import { asStored } from "../../core/audit/difference.ts";
import { nextWaiting } from "../../core/fold/proposing.ts";
import type { LedgerEvent } from "../../core/ledger.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import { cycleOf, type State } from "../../core/state.ts";

/** Where a replayed cycle comes to a halt: at a decision, or where it needs what a replay does not have. */
export type Derived =
  | { kind: "decision"; key: string; events: LedgerEvent[] }
  | { kind: "trials"; count: number; purpose: string }
  | { kind: "model" }
  | { kind: "git" };

class Halt extends Error {
  readonly derived: Derived;

  constructor(derived: Derived) {
    super(derived.kind);
    this.derived = derived;
  }
}

function halt(derived: Derived): never {
  throw new Halt(derived);
}

export interface Place {
  /** With a shadow store. */
  project: Project;
  cycle: string;
  snapshot: Snapshot;
  /** The project when the step began. Someone may have decided something else before the step did. */
  seen: State;
  /** The imported traces that the miner considered. */
  considered: string[];
}

async function contextAt({ project, cycle: id, snapshot, seen }: Place, keys: Set<string>): Promise<CycleContext> {
  const { ledger } = project.store;
  const sealed: Project = {
    ...project,
    // Only the git mirror asks for it.
    get stateDir() {
      return halt({ kind: "git" });
    },
  };
  const context = await cycleContext(
    {
      project: sealed,
      // With no stream of its own, pino would open stdout and add a handler for the exit.
      log: pino({ enabled: false }, { write() {} }),
      snapshotOf: async () => snapshot,
      labOf: async () => halt({ kind: "model" }),
      drain: new AbortController().signal,
    },
    id,
  );
  return {
    ...context,
    state: seen,
    cycle: cycleOf(seen, id),
    mayGoOn: async () => {},
    order: async ({ run }, _phase, purpose) => halt({ kind: "trials", count: run.length, purpose }),
    async decide(name, decision) {
      const [key, state] = [`${id}:${name}`, await ledger.state()];
      const events = keys.has(key) ? [] : await decision(state);
      return events.length ? halt({ kind: "decision", key, events: asStored(events) }) : state;
    },
  };
}

/** `propose` ends by bringing git up to date, and only then says which patch waits. */
async function waitingPatch(context: CycleContext): Promise<string | undefined> {
  await propose(context).catch((error: unknown) => {
    if (!(error instanceof Halt && error.derived.kind === "git")) throw error;
  });
  return nextWaiting(context.state, context.cycle);
}

const won = (turn: Turn) => "won" in turn && turn.won;

/** The steps of workflows/cycle.ts, in its order. Each finds its place in the store, as it does after a crash. */
async function runFromTheTop(context: CycleContext, keys: Set<string>, considered: string[]): Promise<void> {
  const { cycle } = context;
  // What `sync` found in the harness folder is an entry of its own, so it is told that it has looked.
  const { search } = await sync({ ...context, cycle: { base: { version: "", moves: 0 }, ...cycle } });
  if (search) await baseline(context);
  if (search && !cycle.cutShort) {
    await mine(context, considered);
    const patch = await waitingPatch(context);
    if (patch && (keys.has(`${cycle.id}:check:${patch}`) || (await check(context, patch))))
      await screen(context, patch);
  }
  const proven = won(await rehearse(context)) && won(await gate(context));
  await (proven ? promote(context) : finish(context));
}

/** Runs a cycle's real steps from the top, up to the first decision that is not in the ledger yet. */
export async function deriveNext(place: Place): Promise<Derived> {
  const keys = new Set((await place.project.store.ledger.entries()).map(({ key }) => key));
  try {
    await runFromTheTop(await contextAt(place, keys), keys, place.considered);
  } catch (error) {
    if (error instanceof Halt) return error.derived;
    throw error;
  }
  throw new Error(`${place.cycle} had ended by then.`);
}
