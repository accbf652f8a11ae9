import { keepHeapTight } from "../../adapters/heap.ts";
import type { Store } from "../../adapters/store/store.ts";
import { jsonDigest } from "../../core/audit/grounds.ts";
import type { Snapshot } from "../../core/snapshot.ts";

const LARGE_SUITE = 10_000;

export async function readSnapshot({ blobs }: Store, hash: string): Promise<Snapshot> {
  const snapshot = await blobs.getJson<Snapshot>(hash);
  if (snapshot.cases?.length > LARGE_SUITE) await keepHeapTight();
  return snapshot;
}

/** Snapshots by their hash. Under a day's budget each cycle has its own, so those with the same cases share them. */
export function createSnapshots(store: Store) {
  const [snapshots, suites] = [new Map<string, Snapshot>(), new Map<string, Snapshot["cases"]>()];
  return async (hash: string): Promise<Snapshot> => {
    const known = snapshots.get(hash);
    if (known) return known;
    const snapshot = await readSnapshot(store, hash);
    const key = jsonDigest(snapshot.cases ?? null);
    snapshot.cases = suites.get(key) ?? snapshot.cases;
    suites.set(key, snapshot.cases);
    snapshots.set(hash, snapshot);
    return snapshot;
  };
}
