import type { Meter } from "../../adapters/gateway/grant.ts";
import type { Store } from "../../adapters/store/store.ts";

/** Meters every model call of one scope against one dollar limit. */
export function createMeter({ spend }: Store, scope: string, limitUsd: number): Meter {
  if (limitUsd === Number.POSITIVE_INFINITY) {
    return { limited: false, reserve: async () => ({ settle: (usage) => spend.settle(scope, 0, usage) }) };
  }
  const inFlight = new Set<Promise<void>>();
  let queue: Promise<unknown> = Promise.resolve();

  async function take(usd: number): ReturnType<Meter["reserve"]> {
    for (;;) {
      const others = [...inFlight];
      if (await spend.reserve(scope, usd, limitUsd)) break;
      // A call reserves far more than it costs, so the money may be back when one of those in flight ends.
      if (others.length === 0) return undefined;
      await Promise.race(others);
    }
    let release = () => {};
    const settled = new Promise<void>((resolve) => {
      release = resolve;
    });
    inFlight.add(settled);
    return {
      settle: (usage) =>
        spend.settle(scope, usd, usage).finally(() => {
          inFlight.delete(settled);
          release();
        }),
    };
  }

  return {
    limited: true,
    reserve(usd) {
      const turn = queue.then(() => take(usd));
      queue = turn.catch(() => {});
      return turn;
    },
  };
}
