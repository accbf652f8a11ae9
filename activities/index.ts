import { hostname } from "node:os";
import { ApplicationFailure, Context } from "@temporalio/activity";
import { DiskFull, foldersOf, fullAmong, fullDiskBehind } from "../adapters/disk.ts";
import { StoreUnreachable } from "../adapters/store/dialect.ts";
import { BudgetExhausted } from "../core/budget.ts";
import { messageOf, RatchetError } from "../core/errors.ts";
import { baseline, sync } from "./baseline.ts";
import { check } from "./check.ts";
import { type CycleContext, cycleContext, type Dependencies, Stopped } from "./cycle-context.ts";
import { cutSearchShort, type Ending, endCycle, finish, promote } from "./finish.ts";
import { gate, rehearse } from "./gate.ts";
import { Outage } from "./lab/outage.ts";
import { mine } from "./mine.ts";
import { propose } from "./propose.ts";
import { pullTraces } from "./pull-traces.ts";
import { runTrials } from "./run-trials.ts";
import { screen } from "./screen.ts";

const HEARTBEAT_MS = 1000;
/** An outage or an unforeseen fault gets this many attempts. A worker that stops, or loses the store, uses none up. */
const ATTEMPTS = 4;

/** How the cycle ends if this error stands. */
function endingFor(error: unknown, logged: string): Ending {
  if (error instanceof BudgetExhausted) return { outcome: "budget-exhausted", reason: `${error.message}.` };
  if (error instanceof Stopped) return { outcome: "cancelled", reason: error.message };
  if (error instanceof RatchetError) return { outcome: "failed", reason: error.message, exitCode: error.exitCode };
  return {
    outcome: "failed",
    reason: `Ratchet met a fault: ${messageOf(error)}. The details are in ${logged}.`,
  };
}

export function createActivities(dependencies: Dependencies) {
  /** Gives a step its context and its heartbeat, and turns its errors into endings that the workflow can read. */
  function activity<Arguments extends unknown[], Result>(
    step: (context: CycleContext, ...rest: Arguments) => Promise<Result>,
  ) {
    return async (cycle: string, ...rest: Arguments): Promise<Result> => {
      const temporal = Context.current();
      // Temporal's own count of attempts includes those that a stop cut off, so the faults travel in the heartbeat.
      const faults = Number(temporal.info.heartbeatDetails ?? 0);
      const heartbeat = setInterval(() => temporal.heartbeat(faults), HEARTBEAT_MS);
      try {
        return await step(await cycleContext(dependencies, cycle), ...rest);
      } catch (thrown) {
        const folders = foldersOf(dependencies.project);
        const error = thrown instanceof Stopped ? thrown : (fullDiskBehind(thrown, folders) ?? thrown);
        // A host stops for a disk that stays full, and leaves its cycle open.
        const noRoom = error instanceof DiskFull && !dependencies.guest && fullAmong(folders);
        const cutOff = temporal.cancellationSignal.aborted;
        if (cutOff && !dependencies.drain.aborted) throw error;
        if (cutOff || noRoom || error instanceof StoreUnreachable) {
          dependencies.log.warn({ cycle, step: step.name, err: error }, "step interrupted");
          throw ApplicationFailure.create({ message: messageOf(error), nextRetryDelay: "1s" });
        }
        const foreseen = error instanceof RatchetError || error instanceof BudgetExhausted || error instanceof Stopped;
        dependencies.log[foreseen ? "info" : "error"]({ cycle, step: step.name, err: error }, "step stopped");
        const ending = endingFor(
          error,
          dependencies.guest ? `the log of the worker on ${hostname()}` : ".ratchet/host.log",
        );
        const retry = (!foreseen || error instanceof Outage || error instanceof DiskFull) && faults + 1 < ATTEMPTS;
        temporal.heartbeat(faults + 1);
        throw ApplicationFailure.create({ message: ending.reason, nonRetryable: !retry, details: [ending] });
      } finally {
        clearInterval(heartbeat);
      }
    };
  }

  return {
    control: {
      sync: activity(sync),
      baseline: activity(baseline),
      pullTraces: activity(pullTraces),
      mine: activity(mine),
      propose: activity(propose),
      check: activity(check),
      screen: activity(screen),
      cutSearchShort: activity(cutSearchShort),
      rehearse: activity(rehearse),
      gate: activity(gate),
      promote: activity(promote),
      finish: activity(finish),
      abandon: (cycle: string, ending: Ending) => endCycle(dependencies.project.store, cycle, ending),
    },
    trials: { runTrials: activity(runTrials) },
  };
}

export type Activities = ReturnType<typeof createActivities>;
