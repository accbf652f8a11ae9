import type { Logger } from "../adapters/log.ts";
import type { Project } from "../adapters/project.ts";
import { type Amount, BudgetExhausted, limitsOf } from "../core/budget.ts";
import type { RatchetError } from "../core/errors.ts";
import type { LedgerEvent } from "../core/ledger.ts";
import { fillSlots } from "../core/look-ahead.ts";
import type { Cycle } from "../core/records.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { cycleOf, liveOf, type State } from "../core/state.ts";
import type { TrialRef, Wanted } from "../core/trial.ts";
import { watchReading } from "./grounds.ts";
import type { Lab } from "./lab/lab.ts";
import type { Probation } from "./lab/probation.ts";
import { type Setting, settingOf } from "./lab/setting.ts";

/** A worker that is not the host, and whose machine may lack what the trials need. */
export interface Guest {
  /** Throws if this worker cannot run the batch. */
  admit(cycle: Cycle, batch: Batch): Promise<Probation>;
  /** Leaves the cycle to other workers. Throws the error if there are none. */
  standDown(cycle: Cycle, error: RatchetError): Promise<void>;
}

/** What the activities are made from. */
export interface Dependencies {
  project: Project;
  log: Logger;
  snapshotOf(cycle: Cycle): Promise<Snapshot>;
  labOf(cycle: Cycle): Promise<Lab>;
  /** Aborts when this process begins to stop. */
  drain: AbortSignal;
  guest?: Guest;
}

/** The cycle is over, or has lost its point. */
export class Stopped extends Error {}

/** `search` is mining, proposing and screening, which leave the gate's cost untouched. */
export type Phase = "search" | "proof";

export interface Batch {
  trials: TrialRef[];
  phase: Phase;
  /** How many workers may run it side by side. */
  lanes?: number;
  /** The host's. */
  setting?: Setting;
}

/** A long batch gets a spare lane for each so many trials, for a worker that joins while it runs. */
const TRIALS_A_SPARE_LANE = 100;
const MOST_LANES = 200;

/** A race's next move, in ids alone: a stored batch to run, or whether it was won. */
export type Turn = { batch: string; lanes?: number } | { won: boolean };

function stillOn(state: State, id: string): Cycle {
  const cycle = cycleOf(state, id);
  if (cycle.end) throw new Stopped(cycle.end.reason);
  if (cycle.base && cycle.base.moves !== state.liveMoves) {
    throw new Stopped(
      `The live version changed while it ran (${liveOf(state).name} is live now, and it began on ${cycle.base.version}), so it promoted nothing.`,
    );
  }
  return cycle;
}

/** Everything that a step needs to know, read anew from the store, so that any step can be run again at any time. */
export async function cycleContext(dependencies: Dependencies, id: string) {
  const { shared, dir } = dependencies.project;
  const state = await dependencies.project.store.ledger.state();
  const { store, ground } = watchReading(dependencies.project.store, id, state.revision);
  const cycle = stillOn(state, id);
  const snapshot = await dependencies.snapshotOf(cycle);
  const limits = (phase: Phase): Amount =>
    limitsOf(snapshot.config.budget, phase === "search" ? cycle.baseline?.setAside : undefined);

  /** Throws when the cycle may spend no more. */
  async function mayGoOn(phase: Phase): Promise<void> {
    stillOn(await store.ledger.state(), id);
    if ((await store.spend.of(id)).ms >= limits(phase).ms) throw new BudgetExhausted("time");
  }

  /** Turns a step that wants trials into a batch, if the budget covers it. */
  async function order(step: Wanted, phase: Phase, label: string): Promise<Turn> {
    await mayGoOn(phase);
    const cycleTrials = await store.trials.countIn(id);
    const room = limits(phase).trials - cycleTrials;
    if (step.run.length > room) throw new BudgetExhausted("trials");
    const workers = await store.leases.count("worker");
    const run = fillSlots(step, Math.max(1, workers) * snapshot.config.concurrency, room);
    const spare = shared ? Math.floor(run.length / TRIALS_A_SPARE_LANE) : 0;
    const lanes = Math.min(Math.max(1, workers) + spare, run.length, MOST_LANES);
    if (lanes > 1) await store.claims.clear();
    const trials = { done: step.done, total: step.total, cycleTrials };
    await store.progress.set(id, { label: workers ? label : `${label}, once a \`ratchet worker\` is up`, trials });
    const batch: Batch = { trials: run, phase, lanes, setting: settingOf(dir, snapshot.config) };
    return { batch: await store.blobs.putJson(batch), lanes };
  }

  /** Records a decision once, with what it rests on, and only while the cycle's base is live. */
  const decide = (key: string, decision: (state: State) => LedgerEvent[] | Promise<LedgerEvent[]>) =>
    store.ledger.decide(`${id}:${key}`, async (now) => {
      stillOn(now, id);
      return ground(await decision(now), now, snapshot);
    });

  return {
    ...dependencies,
    store,
    state,
    cycle,
    snapshot,
    config: snapshot.config,
    limits,
    mayGoOn,
    order,
    decide,
    results: (...trees: string[]) => store.trials.results(snapshot.context, trees, [id]),
    doing: (label: string) => store.progress.set(id, { label }),
  };
}

export type CycleContext = Awaited<ReturnType<typeof cycleContext>>;
