import { readSources } from "../../activities/suite.ts";
import type { Project } from "../../adapters/project.ts";
import type { Store } from "../../adapters/store/store.ts";
import type { Case } from "../../core/case.ts";
import type { Config } from "../../core/config.ts";
import { hashOf } from "../../core/hash.ts";
import { isReplay, type Snapshot } from "../../core/snapshot.ts";
import { assignSplits } from "../../core/splits.ts";
import { inSplit } from "../../core/units.ts";
import { createRecent } from "./recent.ts";

/** Sealed cases are left out here, so that no page can show one. */
interface Cases {
  key: string;
  /** Covers train alone. */
  trainKey: string;
  train: Case[];
  holdout: Case[];
  byHash: Map<string, Case>;
}

/** A snapshot as the pages use it. */
export interface Suite extends Cases {
  context: string;
  config: Config;
  replay: boolean;
  /** No cycle has used its context, so `config` may not be what its trials ran under. */
  outside?: boolean;
}

const MOST_CASES = 200_000;
const MOST_SNAPSHOTS = 2000;

const keyOf = (cases: Case[]) => hashOf(cases.map(({ hash, id, split, unit }) => [hash, id, split, unit]));

function casesOf(cases: Case[], key = keyOf(cases)): Cases {
  const [train, holdout] = [inSplit(cases, "train"), inSplit(cases, "holdout")];
  const byHash = new Map([...train, ...holdout].map((each) => [each.hash, each]));
  return { key, trainKey: hashOf(train.map(({ hash }) => hash).sort()), train, holdout, byHash };
}

/** Snapshots by their hash. Under a day's budget each cycle has its own, so those with the same cases share them. */
export function createSuites({ blobs }: Store) {
  const settings = createRecent<Omit<Suite, keyof Cases> & { key: string }>(MOST_SNAPSHOTS, () => 1);
  const shared = createRecent<Cases>(MOST_CASES, ({ byHash }) => byHash.size + 1);
  return async (hash: string): Promise<Suite> => {
    const known = settings.get(hash);
    const held = known && shared.get(known.key);
    if (known && held) return { ...known, ...held };
    const { context, config, cases } = await blobs.getJson<Snapshot>(hash);
    const key = keyOf(cases);
    const setting = settings.set(hash, { context, config, replay: isReplay(config), key });
    return { ...setting, ...(shared.get(key) ?? shared.set(key, casesOf(cases, key))) };
  };
}

/** The config and the cases as the files have them now, for trials that no cycle's snapshot covers. It stores no split. */
export async function suiteOnDisk(project: Project): Promise<Omit<Suite, "context">> {
  const { config, rows } = await readSources(project);
  const { cases } = assignSplits(rows, await project.store.splits.all());
  return { ...casesOf(cases), config, replay: isReplay(config), outside: true };
}
