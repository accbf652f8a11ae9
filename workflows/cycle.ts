import { CancellationScope, patched } from "@temporalio/workflow";
import { type CycleInput, endingOf, race, steps } from "./steps.ts";

/**
 * One cycle: sync → baseline → mine → propose → check → screen → stage → gate → promote.
 *
 * Only ids pass through here. What the steps find and decide is in the store, and each is safe to run again.
 * `ratchet replay` takes the same steps without Temporal, so a change of order goes into service/audit/derive.ts too.
 */
export async function cycle(input: CycleInput): Promise<void> {
  const id = input.cycle;
  try {
    // Hand edits become a version of their own, and the cycle takes the live version as its base.
    const { search } = await steps.sync(id);

    if (search) {
      await race(input, () => steps.baseline(id));
      await searchForPatches(input);
    }

    // The holdout is asked at most once, and only about a stack that is convincing on train.
    const worthTesting = await race(input, () => steps.rehearse(id));
    const proven = worthTesting && (await race(input, () => steps.gate(id)));
    await (proven ? steps.promote(id) : steps.finish(id));
  } catch (error) {
    const ending = endingOf(error);
    if (!ending) throw error;
    await CancellationScope.nonCancellable(() => steps.abandon(id, ending));
  }
}

/** Works on train alone. Each patch that wins its screen is staged, and the next is tried on top of it. */
async function searchForPatches(input: CycleInput): Promise<void> {
  const id = input.cycle;
  try {
    if (patched("pull-traces")) await steps.pullTraces(id);
    await steps.mine(id);
    for (let more = true; more; ) {
      const next = await steps.propose(id);
      const { patch } = next;
      if (patch && (await steps.check(id, patch))) await race(input, () => steps.screen(id, patch));
      more = next.more;
    }
  } catch (error) {
    // The gate's cost was set aside, so what is staged still gets its test. The rest waits for the next cycle.
    const ending = endingOf(error);
    if (ending?.outcome !== "budget-exhausted") throw error;
    await steps.cutSearchShort(id, ending.reason);
  }
}
