import type { Project } from "../adapters/project.ts";
import type { Spend } from "../core/records.ts";

export interface Progress {
  label: string;
  /** For a step that runs trials. `total` is the most that it may need. */
  trials?: { done: number; total: number };
  spend: Spend;
}

/** Whoever waits for long work. */
export interface Observer {
  /** Something that happened, in a sentence. */
  say(line: string): void;
  progress(progress: Progress): void;
  /** Stops the spending. */
  signal: AbortSignal;
}

export async function progressOf({ store }: Project, cycle: string): Promise<Progress> {
  const spend = await store.spentBy(cycle);
  const { label, trials } = (await store.progress.get(cycle)) ?? { label: "starting" };
  const done = trials && Math.min(trials.total, trials.done + spend.trials - trials.cycleTrials);
  return { label: `${cycle} ${label}`, trials: trials && { done: done ?? 0, total: trials.total }, spend };
}
