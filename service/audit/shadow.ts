import type { Store } from "../../adapters/store/store.ts";
import { type Grounds, jsonDigest, type Seal } from "../../core/audit/grounds.ts";
import { sha256 } from "../../core/hash.ts";
import type { LedgerEntry } from "../../core/ledger.ts";
import type { Spend } from "../../core/records.ts";
import type { SplitRecord } from "../../core/splits.ts";
import type { State } from "../../core/state.ts";
import { type Tree, treeHash } from "../../core/tree.ts";
import type { Trial } from "../../core/trial.ts";

/** The store as one decision met it. */
export interface Past {
  /** The ledger up to the decision. */
  entries: readonly LedgerEntry[];
  state: State;
  /** Undefined for a decision of an earlier release. */
  grounds?: Grounds;
  /** The trials that its cycle had read by then. */
  seals: ReadonlyMap<string, Seal>;
  /** Whether a trial that has no seal counts as having been there. */
  admits(trial: Trial): boolean;
  /** What the cycle had spent, if the decision ends it. */
  spend?: Spend;
}

/** What a step writes is kept in memory, where the step can read it again. */
function scratchBlobs(real: Store["blobs"]): Store["blobs"] {
  const [texts, trees] = [new Map<string, string>(), new Map<string, Tree>()];
  async function putText(text: string): Promise<string> {
    const hash = sha256(text);
    texts.set(hash, text);
    return hash;
  }
  const getText = async (hash: string) => texts.get(hash) ?? real.getText(hash);
  return {
    ...real,
    putText,
    getText,
    putJson: (value) => putText(JSON.stringify(value)),
    getJson: async (hash) => JSON.parse(await getText(hash)),
    async putTree(tree) {
      const hash = treeHash(tree);
      trees.set(hash, tree);
      return hash;
    },
    getTree: async (hash) => trees.get(hash) ?? real.getTree(hash),
  };
}

function pastTrials(real: Store["trials"], { seals, admits }: Past, outdated: Set<string>): Store["trials"] {
  function asThen(now: Trial | undefined): Trial | undefined {
    const seal = now && seals.get(now.id);
    return seal ? (seal[2] ?? now) : now && admits(now) ? now : undefined;
  }
  return {
    ...real,
    async results(context, trees, errorsOf) {
      const stored = await real.results(context, trees, "all");
      return (ref) => {
        const trial = asThen(stored(ref));
        return trial?.status === "error" && errorsOf !== "all" && !errorsOf.includes(trial.scope) ? undefined : trial;
      };
    },
    async get(id) {
      const found = await real.get(id);
      const trial = asThen(found?.trial);
      const [, trace, kept] = seals.get(id) ?? [];
      if (found?.trace.pruned) outdated.add(`the trace of ${id} has been pruned`);
      else if (found && kept && trace !== jsonDigest(found.trace)) outdated.add(`the trial ${id} has been run again`);
      return found && trial && { trial, trace: found.trace };
    },
  };
}

/** Only the traces that the step read are there. A later import may have added turns or an outcome to one. */
function pastImports(real: Store["imported"], read: Grounds["imported"], outdated: Set<string>): Store["imported"] {
  async function get(id: string) {
    if (!Object.hasOwn(read, id)) return undefined;
    const trace = await real.get(id);
    if (!trace || jsonDigest(trace) !== read[id])
      outdated.add(`the imported trace ${id} has been ${trace ? "updated" : "removed"}`);
    return trace;
  }
  return {
    ...real,
    get,
    async ranked({ outcomes }) {
      const traces = (await Promise.all(Object.keys(read).map(get))).flatMap((trace) => trace ?? []);
      return traces.filter(({ outcome }) => outcomes?.includes(outcome?.status ?? "none") ?? true);
    },
  };
}

/**
 * A store in which a step finds what it found then, and whose writes go nowhere. `outdated` collects what the step
 * read that has lawfully been replaced since.
 */
export function shadowStore(real: Store, past: Past) {
  const { entries, state, grounds, spend } = past;
  const outdated = new Set<string>();
  const splits = grounds?.splits;
  const store: Store = {
    ...real,
    ledger: { ...real.ledger, entries: async () => entries, state: async () => state },
    blobs: scratchBlobs(real.blobs),
    trials: pastTrials(real.trials, past, outdated),
    imported: grounds ? pastImports(real.imported, grounds.imported, outdated) : real.imported,
    splits: {
      ...real.splits,
      all: async () =>
        splits ? new Map(await real.blobs.getJson<[string, SplitRecord][]>(splits)) : real.splits.all(),
    },
    marks: { ...real.marks, swap: async () => true },
    progress: { ...real.progress, set: async () => {} },
    spentBy: async (...which) => spend ?? real.spentBy(...which),
  };
  return { store, outdated };
}
