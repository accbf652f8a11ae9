import type { Project } from "../adapters/project.ts";
import type { Store } from "../adapters/store/store.ts";
import type { DeliverySettings } from "../core/delivery/due.ts";
import { type Canary, deadlineOf, runningCanary } from "../core/production/canary.ts";
import { endingEvents } from "../core/production/ending.ts";
import { type Reading, readTraffic } from "../core/production/reading.ts";
import { verdictOn } from "../core/production/verdict.ts";

const PAUSE_MS = { least: 1000, most: 60_000 };
/** A reading that took longer than this is kept for a while, so that heavy traffic is read a twentieth of the time. */
const SLOW_MS = 250;
const KEPT_FOR = 20;
/** Days of heavy traffic would not fit in memory. The first so many stay the same sample, and their outcomes still come. */
const MOST_TRACES = 500_000;
const MARK = "canary-reading";

/** What a running canary's traffic shows. It is worked out from the store alone, so a restart loses nothing. */
export async function readCanary({ traffic, marks }: Store, canary: Canary): Promise<Reading> {
  const stored = await marks.get(MARK);
  const kept = stored && (JSON.parse(stored) as { salt: string; until: number; reading: Reading });
  if (kept && kept.salt === canary.salt && Date.now() < kept.until) return kept.reading;
  const began = performance.now();
  const served = await traffic.served([canary.stable, canary.version], Date.parse(canary.at), MOST_TRACES);
  const reading = readTraffic(served, canary.version, canary.terms);
  const took = performance.now() - began;
  if (took > SLOW_MS)
    await marks.swap(MARK, stored, JSON.stringify({ salt: canary.salt, until: Date.now() + took * KEPT_FOR, reading }));
  return reading;
}

/** Ends the canary if its traffic or its deadline says so. Gives the milliseconds until the next look, or null if it is over. */
export async function lookAtCanary(
  project: Project,
  number: number,
  settings: () => Promise<DeliverySettings>,
  now = Date.now(),
): Promise<number | null> {
  const { ledger } = project.store;
  const canary = runningCanary(await ledger.state());
  if (canary?.number !== number) return null;
  const age = now - Date.parse(canary.at);
  const verdict = verdictOn(canary, await readCanary(project.store, canary), age);
  if (!verdict) return Math.ceil(Math.max(PAUSE_MS.least, Math.min(age / 10, PAUSE_MS.most, deadlineOf(canary) - now)));

  await ledger.decide(`canary:${number}:end`, async (state) =>
    runningCanary(state)?.number === number
      ? endingEvents(state, canary, verdict, await settings(), { message: verdict.reason })
      : [],
  );
  // `status` reads a canary, and has no need of git.
  await (await import("./mirror.ts")).updateMirror(project);
  return null;
}
