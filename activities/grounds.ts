import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { packageVersion, promptFile } from "../adapters/package.ts";
import { inPieces } from "../adapters/store/dialect.ts";
import type { Store } from "../adapters/store/store.ts";
import {
  type Grounded,
  type Grounds,
  groundsHash,
  isOfCycle,
  jsonDigest,
  mayRunAgain,
  type Release,
  trialDigest,
} from "../core/audit/grounds.ts";
import { RULE } from "../core/evidence.ts";
import type { LedgerEntry, LedgerEvent } from "../core/ledger.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { type State, testOf } from "../core/state.ts";
import { repeatNumbers, type Trial, trialsOf } from "../core/trial.ts";
import { prompt } from "./brief.ts";

/** SQLite answers without letting timers run, and a step that misses its heartbeats is started again. */
const TRACES_A_BREATH = 200;

export function thisRelease(): Release {
  const files = readdirSync(dirname(promptFile("miner"))).filter((name) => name.endsWith(".md"));
  // The judge's is part of a trial, and of no decision.
  const names = files.map((name) => name.slice(0, -3)).filter((name) => name !== "judge");
  return { version: packageVersion(), rule: RULE.version, prompts: jsonDigest(names.sort().map(prompt)) };
}

/** The grounds of a cycle's decisions among some entries, oldest first. */
export async function groundsIn({ blobs }: Store, entries: readonly LedgerEntry[], cycle: string): Promise<Grounds[]> {
  const hashes = entries.flatMap((entry) => (isOfCycle(entry, cycle) && groundsHash(entry)) || []);
  return Promise.all(hashes.map((hash) => blobs.getJson<Grounds>(hash)));
}

/** A store that notes what one step reads of all that can change, so that its decision can commit to it. */
export function watchReading(real: Store, cycle: string, seen: number) {
  // With repeats: most steps decide nothing, and sorting those out as they come would be wasted.
  const read: Trial[] = [];
  const opened = new Set<string>();
  const imported: Grounds["imported"] = {};
  let splits: unknown;
  function noted<Found extends Trial | undefined>(trial: Found): Found {
    if (trial) read.push(trial);
    return trial;
  }

  const store: Store = {
    ...real,
    trials: {
      ...real.trials,
      async results(...which) {
        const stored = await real.trials.results(...which);
        return (ref) => noted(stored(ref));
      },
      async get(id) {
        const found = await real.trials.get(id);
        if (noted(found?.trial)) opened.add(id);
        return found;
      },
    },
    imported: {
      ...real.imported,
      async get(id) {
        const trace = await real.imported.get(id);
        if (trace) imported[id] = jsonDigest(trace);
        return trace;
      },
    },
    splits: {
      ...real.splits,
      async all() {
        const all = await real.splits.all();
        splits = [...all];
        return all;
      },
    },
  };

  /** A certificate also commits to the trials past the one that decided, so that none can be added later. */
  async function readWholeTest(state: State, number: number, { context, cases }: Snapshot): Promise<void> {
    const { liveTree, stackTree, repeats } = testOf(state, number);
    const stored = await store.trials.results(context, [liveTree, stackTree], "all");
    for (const tree of [liveTree, stackTree])
      for (const ref of trialsOf(tree, cases, repeatNumbers.gate(number, repeats))) stored(ref);
  }

  /** The seals of the trials that were read, without those that the cycle's earlier decisions hold. */
  async function sealsAfter(entries: readonly LedgerEntry[]): Promise<Grounds["trials"]> {
    const trials = new Map<string, Trial>();
    for (const trial of read) trials.set(trial.id, trial);
    const unsealed = new Map([...trials].map(([id, trial]) => [id, { trial, row: trialDigest(trial), held: false }]));
    for (const entry of unsealed.size ? entries : []) {
      const [grounds] = isOfCycle(entry, cycle) ? await groundsIn(real, [entry], cycle) : [];
      for (const [id, [row]] of Object.entries(grounds?.trials ?? {})) {
        const now = unsealed.get(id);
        if (now) now.held = now.row === row;
      }
    }
    const isFleeting = mayRunAgain(trials.values());
    const seals: Grounds["trials"] = {};
    for (const piece of inPieces(
      [...unsealed.values()].filter(({ held }) => !held),
      TRACES_A_BREATH,
    )) {
      await breathe();
      const traces = await real.trials.traceDigests(piece.map(({ trial }) => trial.id));
      for (const { trial, row } of piece) {
        const trace = traces.get(trial.id) ?? jsonDigest(null);
        seals[trial.id] = isFleeting(trial) ? [row, trace, trial] : [row, trace];
      }
    }
    return seals;
  }

  /** The events of a decision, of which the first now names its grounds. */
  async function ground([first, ...rest]: LedgerEvent[], now: State, snapshot: Snapshot): Promise<Grounded[]> {
    if (!first) return [];
    if (first.type === "test-closed") await readWholeTest(now, first.test, snapshot);
    const entries = (await real.ledger.entries()).filter(({ revision }) => revision <= now.revision);
    const grounds: Grounds = {
      ratchetGrounds: 1,
      after: { revision: now.revision, hash: entries.at(-1)?.hash ?? "" },
      seen,
      release: thisRelease(),
      trials: await sealsAfter(entries),
      opened: [...opened],
      imported,
      splits: splits ? await real.blobs.putJson(splits) : undefined,
    };
    return [{ ...first, grounds: await real.blobs.putJson(grounds) }, ...rest];
  }

  return { store, ground };
}
