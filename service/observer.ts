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

/** A cycle's progress, and why a trial of its current batch ended in an error, if one did. */
export async function watchCycle({ store }: Project, cycle: string): Promise<{ progress: Progress; error?: string }> {
  const spend = await store.spentBy(cycle);
  const { label, trials, error } = (await store.progress.get(cycle)) ?? { label: "starting" };
  const done = trials && Math.min(trials.total, trials.done + spend.trials - trials.cycleTrials);
  const progress = { label: `${cycle} ${label}`, trials: trials && { done: done ?? 0, total: trials.total }, spend };
  return { progress, error };
}

export const progressOf = async (project: Project, cycle: string) => (await watchCycle(project, cycle)).progress;
