import { tmpdir } from "node:os";
import { throwIfFull } from "../../adapters/disk.ts";
import { Fault } from "../../adapters/graders/grader.ts";
import { wasKilled } from "../../adapters/sandbox/disturbed.ts";
import type { Case } from "../../core/case.ts";
import type { Tree } from "../../core/tree.ts";
import type { TrialRef } from "../../core/trial.ts";
import { error, type Judgement, judge } from "./judgement.ts";
import type { Lab } from "./lab.ts";
import { type Outside, withOutside } from "./outside.ts";
import { recordOf } from "./record.ts";
import { NO_PERFORMANCE, type Performance, runHarness } from "./run.ts";
import type { Account, Scene } from "./scene.ts";
import { withSlot } from "./slots.ts";
import { playTask } from "./task.ts";

export { type Account, throwIfFatal } from "./scene.ts";

async function runHook(
  { lab, outside }: Scene,
  hook: "beforeEach" | "afterEach",
  options: Parameters<Outside["run"]>[1],
) {
  const command = lab.snapshot.config.evals[hook];
  if (!command) return;
  await outside.run(command, options).catch((why: unknown) => {
    throw why instanceof Fault ? new Fault(`evals.${hook} failed: ${why.message}`) : why;
  });
}

function asError(why: unknown): Judgement {
  if (why instanceof Fault) return error(why.message);
  throw why;
}

/**
 * A signal or a lack of room may be the harness's own doing or the machine's, and nothing tells which. Such a fail is
 * tried again like an error, and stands if it comes every time.
 */
function mayBeMachine({ run }: Performance): boolean {
  if (run instanceof Error || run.ending !== "exited") return false;
  return wasKilled(run) || /no space left on device/i.test(run.stderr);
}

async function play(scene: Scene) {
  let performance = NO_PERFORMANCE;
  let judgement: Judgement | undefined;
  try {
    await runHook(scene, "beforeEach", { signal: scene.account.signal });
    if (scene.each.task) ({ performance, judgement } = await playTask(scene, scene.each.task));
    else {
      performance = await runHarness(scene);
      judgement = await judge(scene, performance);
    }
  } catch (why) {
    judgement = asError(why);
  } finally {
    // It gets no signal: a cancelled trial is cleared away too.
    await runHook(scene, "afterEach", { env: { RATCHET_STATUS: judgement?.status ?? "error" } }).catch((why) => {
      if (judgement?.status !== "error") judgement = asError(why);
    });
  }
  // On a full disk anything may fail, and no further try would fare better.
  if (judgement.status !== "pass") throwIfFull([tmpdir()]);
  return {
    ...recordOf(scene, performance, judgement),
    doubtful: judgement.status === "fail" && mayBeMachine(performance),
  };
}

/** Runs one tree on one case, once. The harness gets the input; the grading happens out here. */
export function runTrial(lab: Lab, ref: TrialRef, tree: Tree, each: Case, account: Account) {
  return withSlot(lab.snapshot, account.signal, (slot) =>
    withOutside(lab, each, slot, (outside) => play({ lab, ref, tree, each, account, slot, outside })),
  );
}
