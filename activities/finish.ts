import type { Store } from "../adapters/store/store.ts";
import type { LedgerEvent } from "../core/ledger.ts";
import { outcomeOf, whyDropStack } from "../core/outcome.ts";
import type { Cycle } from "../core/records.ts";
import { cycleOf } from "../core/state.ts";
import type { CycleContext } from "./cycle-context.ts";
import { stepOfTest } from "./gate.ts";
import { updateMirror } from "./mirror.ts";

export type Ending = Omit<NonNullable<Cycle["end"]>, "at" | "spend">;

async function ended(store: Store, cycle: string, ending: Ending): Promise<LedgerEvent> {
  const spend = await store.spentBy(cycle, true);
  // Every later cycle would stop at the same place, so this must not pass for a run that did its job.
  if (ending.outcome === "budget-exhausted" && spend.trials + spend.outputTokens === 0) {
    const reason = `The budget is too small for one cycle to get anything done: ${ending.reason} Raise it in the config. Under budget.usd each call reserves its whole output cap, so lowering model.maxOutputTokens can help too.`;
    return { type: "cycle-ended", cycle, end: { outcome: "failed", reason, exitCode: 2, spend } };
  }
  return { type: "cycle-ended", cycle, end: { ...ending, spend } };
}

/** The certificate, the new version and the cycle's end are one decision: a crash leaves all of them or none. */
export async function promote(context: CycleContext): Promise<void> {
  const { store, cycle } = context;
  const { test, step } = await stepOfTest(context);
  if (!("verdict" in step && step.verdict.passed)) throw new Error(`Test ${test.number} has not been passed.`);
  await context.decide("end", async (state) => {
    const name = `v${state.versions.size + 1}`;
    const version = {
      name,
      tree: test.stackTree,
      origin: "cycle" as const,
      parent: test.live,
      patches: test.patches,
      test: test.number,
    };
    return [
      { type: "test-closed", cycle: cycle.id, test: test.number, verdict: step.verdict },
      { type: "version-made", version },
      await ended(store, cycle.id, {
        outcome: "promoted",
        reason: `${name} is live, with ${test.patches.join(", ")}.`,
      }),
    ];
  });
  await updateMirror(context.project);
}

/** Ends a cycle that promoted nothing, and drops a stack that has had its chances. */
export async function finish({ store, cycle, snapshot, decide }: CycleContext): Promise<void> {
  await decide("end", async (state) => {
    const reason = whyDropStack(state, cycle);
    const rejections = state.stack.flatMap(({ patch }): LedgerEvent[] =>
      reason
        ? [
            {
              type: "patch-rejected",
              cycle: cycle.id,
              patch,
              rejection: { stage: "gate", reason, suite: snapshot.suite },
            },
          ]
        : [],
    );
    return [...rejections, await ended(store, cycle.id, outcomeOf(state, cycleOf(state, cycle.id)))];
  });
}

export async function cutSearchShort({ cycle, decide }: CycleContext, reason: string): Promise<void> {
  await decide("cut-short", () => [{ type: "search-cut-short", cycle: cycle.id, reason }]);
}

/** Ends a cycle wherever it is. It needs only the store, and does nothing to a cycle that has ended. */
export async function endCycle(store: Store, cycle: string, ending: Ending): Promise<void> {
  await store.ledger.decide(`${cycle}:end`, async () => [await ended(store, cycle, ending)]);
}
