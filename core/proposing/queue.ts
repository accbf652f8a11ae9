import type { Patch, Weakness } from "../records.ts";
import { sum } from "../stats.ts";
import { MECHANISMS, type Mechanism, mechanismNamed } from "./mechanisms.ts";

/** One question to the proposer in this cycle, with the patch that came of it. */
export interface Ask {
  weakness?: string;
  mechanism?: string;
  patch?: Patch;
}

export type Target = Pick<Weakness, "id" | "component" | "count">;

export interface Prospects<W extends Target> {
  weaknesses: W[];
  asks: Ask[];
  /** Of every cycle. */
  patches: Patch[];
  /** Whether a patch may edit code, and whether the agent takes more than one step. */
  harness: { code: boolean; steps: boolean };
  objective?: "score" | "cost";
  /** Mechanisms that go before all others, in this order. Each takes every weakness, the largest first. */
  first?: string[];
}

/** What a patch is taken to be worth before any was tried, and how many results that guess outweighs. */
const PRIOR = 0.4;
const PRIOR_WEIGHT = 2;

/** From 0 to 1, by train results and whether it was promoted. Undefined when its idea was never put to the test. */
function worthOf({ status, screen, stage }: Patch): number | undefined {
  if (status === "promoted" || status === "awaiting-approval") return 1;
  if (status === "rolled-back" || stage === "review") return 0;
  if (!screen) return undefined;
  return screen.staged ? 0.7 : screen.gain > 0 ? 0.25 : 0;
}

function shrunk(patches: Patch[], towards: number): number {
  const worths = patches.flatMap((patch) => worthOf(patch) ?? []);
  return (sum(worths) + PRIOR_WEIGHT * towards) / (worths.length + PRIOR_WEIGHT);
}

/** A mechanism with few results of its own leans on those of its component. */
function promiseOf({ name, component }: Mechanism, patches: Patch[]): number {
  const ofComponent = patches.filter((patch) => patch.component === component);
  const own = ofComponent.filter(({ mechanism }) => mechanism === name);
  return shrunk(own, shrunk(ofComponent, PRIOR));
}

const usedBy = (ask: Ask) => ask.patch?.mechanism ?? ask.mechanism;

function ranked({ id, component, count }: Target, { asks, patches, harness, objective }: Prospects<Target>) {
  const own = asks.filter(({ weakness }) => weakness === id);
  // After a staged patch less of the weakness is left, and after a refusal there may be nothing to do.
  const spent = own.length + own.filter(({ patch }) => !patch || patch.screen?.staged).length;
  const earlier = patches.filter(({ weakness }) => weakness === id);

  return MECHANISMS.filter(({ name }) => !own.some((ask) => usedBy(ask) === name))
    .map((mechanism) => {
      const halvings = [
        spent,
        own.filter((ask) => mechanismNamed(usedBy(ask))?.component === mechanism.component).length,
        earlier.filter((patch) => patch.mechanism === mechanism.name && (worthOf(patch) ?? 1) < PRIOR).length,
        mechanism.component === component ? 0 : 1,
        mechanism.steps && !harness.steps ? 3 : 0,
        mechanism.prose || harness.code ? 0 : 4,
        objective === "cost" && !mechanism.saves ? 3 : 0,
      ];
      return { mechanism, priority: (Math.max(1, count) * promiseOf(mechanism, patches)) / 2 ** sum(halvings) };
    })
    .sort((a, b) => b.priority - a.priority);
}

/**
 * The weakness to answer next, and the mechanisms that it has not had in this cycle, the most promising first. Ties
 * keep the miner's order and the catalogue's. Undefined when every pair has had its turn.
 */
export function nextInQueue<W extends Target>(prospects: Prospects<W>): { weakness: W; menu: Mechanism[] } | undefined {
  const bySize = prospects.weaknesses.toSorted((a, b) => b.count - a.count);
  for (const mechanism of (prospects.first ?? []).flatMap((name) => mechanismNamed(name) ?? [])) {
    const asks = prospects.asks.filter((ask) => usedBy(ask) === mechanism.name);
    const weakness = bySize.find(({ id }) => !asks.some((ask) => ask.weakness === id));
    if (weakness) return { weakness, menu: [mechanism] };
  }

  const [best] = prospects.weaknesses
    .map((weakness) => ({ weakness, options: ranked(weakness, prospects) }))
    .filter(({ options }) => options.length > 0)
    .sort((a, b) => (b.options[0]?.priority ?? 0) - (a.options[0]?.priority ?? 0));
  return best && { weakness: best.weakness, menu: best.options.map(({ mechanism }) => mechanism) };
}
