import type { Patch } from "../records.ts";
import { isSmokeCrash } from "../smoke.ts";
import type { State } from "../state.ts";
import { mean } from "../stats.ts";
import type { TrainingFormat } from "../training-formats.ts";
import { lostAtGate } from "./record.ts";

/** What a proposer was asked and what it answered. A command's patch is put as a model would have been asked for it. */
export interface Brief {
  system: string;
  user: string;
  reply: string;
}

export interface Graded {
  patch: Patch;
  /** Its mean gain on the train cases that it was screened on; 0 if it failed a check. */
  reward: number;
  /** It won its screen, and neither a guardrail on train nor a person turned it down. */
  won: boolean;
}

export type Sample = Graded & { brief: Brief; diff: string };

/** The patches with a verdict on train, by the weakness and the tree that they answer. What the gate said plays no part. */
export function trainingGroups(state: Pick<State, "patches" | "tests">): Graded[][] {
  const groups = new Map<string, Graded[]>();
  for (const patch of state.patches.values()) {
    const { brief, screen, stage, status, weakness, base } = patch;
    // One that passed its checks and conflicts with a later stack has no verdict of its own.
    const failedCheck = stage === "check" && (!patch.candidate || isSmokeCrash(patch));
    if (!brief || patch.private || !(screen || failedCheck)) continue;
    const vetoed =
      stage === "review" || status === "rolled-back" || (stage === "guardrail" && !lostAtGate(patch, state));
    const key = `${weakness} ${base}`;
    const graded = { patch, reward: screen?.gain ?? 0, won: Boolean(screen?.staged) && !vetoed };
    groups.set(key, [...(groups.get(key) ?? []), graded]);
  }
  return [...groups.values()];
}

const promptOf = ({ brief }: Sample) => [
  { role: "system", content: brief.system },
  { role: "user", content: brief.user },
];
const replyOf = ({ brief }: Sample) => [{ role: "assistant", content: brief.reply }];

const winnersOf = (group: Sample[]) => group.filter(({ won }) => won).sort((a, b) => b.reward - a.reward);

/** The briefs of one group differ a little, and a pair takes the winner's. */
const pairsOf = (group: Sample[]) =>
  winnersOf(group).flatMap((chosen) =>
    group
      .filter((other) => (!other.won || other.reward < chosen.reward) && other.brief.reply !== chosen.brief.reply)
      .map((rejected) => ({ chosen, rejected })),
  );

/** Every row of a format has the same fields, each of one type, since a loader infers its columns from the first rows. */
const ROWS: Record<TrainingFormat, (group: Sample[]) => object[]> = {
  rewards(group) {
    const average = mean(group.map(({ reward }) => reward));
    return group.map((sample) => {
      const { patch, reward, won, diff } = sample;
      return {
        messages: [...promptOf(sample), ...replyOf(sample)],
        group: `${patch.weakness}-${patch.base.slice(0, 12)}`,
        patch: patch.id,
        reward,
        advantage: reward - average,
        won,
        screened_cases: patch.screen?.cases ?? 0,
        component: patch.component ?? "",
        mechanism: patch.mechanism ?? "",
        diff,
      };
    });
  },
  sft: (group) =>
    winnersOf(group)
      .slice(0, 1)
      .map((best) => ({ messages: [...promptOf(best), ...replyOf(best)] })),
  dpo: (group) =>
    pairsOf(group).map(({ chosen, rejected }) => ({
      prompt: promptOf(chosen),
      chosen: replyOf(chosen),
      rejected: replyOf(rejected),
    })),
  "openai-dpo": (group) =>
    pairsOf(group).map(({ chosen, rejected }) => ({
      input: { messages: promptOf(chosen) },
      preferred_output: replyOf(chosen),
      non_preferred_output: replyOf(rejected),
    })),
  kto: (group) => group.map((sample) => ({ prompt: promptOf(sample), completion: replyOf(sample), label: sample.won })),
};

export const trainingRows = (group: Sample[], format: TrainingFormat) => ROWS[format](group);
