import { setImmediate as breathe } from "node:timers/promises";
import type { Store } from "../../adapters/store/store.ts";
import { type Grounds, groundsHash } from "../../core/audit/grounds.ts";
import { futureNeed } from "../../core/gc.ts";

const TRACE_ID = /\b[ti][\da-f]{20}\b/g;

/** The traces that stay at any age: the evidence that the ledger cites, what a replay reads, and what a later cycle may. */
export async function readNeeds({ ledger, blobs }: Store) {
  const named = new Set<string>();
  /** Grounds of an earlier release do not say which traces were read, and only those of train can have been. */
  const perhaps = new Set<string>();
  for (const entry of [...(await ledger.entries())]) {
    const hash = groundsHash(entry);
    const grounds = hash ? await blobs.getJson<Grounds>(hash) : undefined;
    const cited = JSON.stringify(entry.events).match(TRACE_ID) ?? [];
    for (const ids of [cited, grounds?.opened ?? [], Object.keys(grounds?.imported ?? {})])
      for (const id of ids) named.add(id);
    if (grounds && !grounds.opened) for (const id of Object.keys(grounds.trials)) perhaps.add(id);
    await breathe();
  }
  const mayBeRead = futureNeed(await ledger.state());
  return {
    imported: [...named].filter((id) => id.startsWith("i")),
    needsTrial: (trial: Parameters<typeof mayBeRead>[0] & { id: string; split: string }) =>
      named.has(trial.id) || (trial.split === "train" && perhaps.has(trial.id)) || mayBeRead(trial),
  };
}
