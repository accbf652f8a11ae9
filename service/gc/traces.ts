import { setTimeout as sleep } from "node:timers/promises";
import type { Removable } from "../../adapters/store/imported/expiry.ts";
import { importedTraces, pruneImported, pruneRest, wholesOf } from "../../adapters/store/prune/imported-traces.ts";
import { pruneTrialTraces, trialTraces } from "../../adapters/store/prune/trial-traces.ts";
import type { Database } from "../../adapters/store/schema.ts";
import type { Store } from "../../adapters/store/store.ts";
import type { GcConfig } from "../../core/config/gc.ts";
import { type Amount, withinLimits } from "../../core/gc.ts";
import { readNeeds } from "./needs.ts";

/** One transaction takes about so much, and then other writers get their turn. */
const STEP = { count: 500, bytes: 8 * 2 ** 20 };
const PAUSE_MS = 10;

export interface Pruning extends GcConfig {
  /** `traces.keep`, which no need overrides: it is a promise to the people whose words they hold. */
  expiry?: number;
  dryRun?: boolean;
  now: number;
  signal?: AbortSignal;
}

async function* newestFirst<A extends { at: number }, B extends { at: number }>(
  a: AsyncGenerator<A>,
  b: AsyncGenerator<B>,
) {
  let other = await b.next();
  for await (const each of a) {
    for (; !other.done && other.value.at > each.at; other = await b.next()) yield other.value;
    yield each;
  }
  for (; !other.done; other = await b.next()) yield other.value;
}

function tally(amount: Amount, { bytes }: { bytes: number }): void {
  amount.count += 1;
  amount.bytes += bytes;
}

const none = (): Amount => ({ count: 0, bytes: 0 });

/** Counts what it is given, and removes it a step at a time. */
function bin<Trace>(remove: (some: Trace[]) => Promise<void>, { dryRun }: Pruning) {
  const total = none();
  let [waiting, step] = [[] as Trace[], none()];
  async function empty(): Promise<void> {
    if (waiting.length && !dryRun) await remove(waiting).then(() => sleep(PAUSE_MS));
    [waiting, step] = [[], none()];
  }
  async function add(trace: Trace & { bytes: number }): Promise<void> {
    waiting.push(trace);
    for (const amount of [total, step]) tally(amount, trace);
    if (step.count >= STEP.count || step.bytes >= STEP.bytes) await empty();
  }
  return { add, empty, total };
}

/** Goes through all traces, of trials and imported, and prunes those past the limits that nothing needs. */
export async function pruneTraces(store: Store, db: Database, pruning: Pruning) {
  const { now, expiry = Infinity, keep = Infinity } = pruning;
  const needs = await readNeeds(store);
  const needed = await wholesOf(db, needs.imported);
  /** A conversation stays for as long as its last turn does. */
  const ongoing = new Set<string>();
  const stays = withinLimits(pruning, now);
  const kept = { needed: none(), others: none() };
  const trials = bin((some: { id: string }[]) => pruneTrialTraces(db, some, now), pruning);
  const imported = bin((some: Removable[]) => pruneImported(db, some), pruning);
  let until = now - keep;

  for await (const trace of newestFirst(trialTraces(db), importedTraces(db))) {
    pruning.signal?.throwIfAborted();
    const isImported = "whole" in trace;
    if (isImported && now - trace.at > expiry) await imported.add(trace);
    else if (isImported ? needed.has(trace.whole) : needs.needsTrial(trace)) tally(kept.needed, trace);
    else if (stays(trace) || (isImported && ongoing.has(trace.whole))) {
      tally(kept.others, trace);
      if (isImported && trace.head) ongoing.add(trace.head);
    } else {
      until = Math.max(until, trace.at);
      await (isImported ? imported.add(trace) : trials.add(trace));
    }
  }
  await trials.empty();
  await imported.empty();
  until = Math.max(until, now - expiry);
  if (until > 0 && !pruning.dryRun) await pruneRest(db, until, now);
  return { trialTraces: trials.total, importedTraces: imported.total, kept };
}
