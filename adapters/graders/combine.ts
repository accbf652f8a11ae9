import { isInverse } from "../../core/config/grader-kind.ts";
import type { GraderConfig } from "../../core/config/graders.ts";
import type { Verdict } from "./grader.ts";

export interface Grade {
  pass: boolean;
  score: number;
  reason: string;
}

export type Weighted = Grade & { weight: number };

export function weighted(config: GraderConfig, verdict: Verdict): Weighted {
  const { pass, score = Number(pass), reason, final } = verdict;
  const { weight = 1 } = config;
  if (!isInverse(config) || final) return { pass, score, reason, weight };
  const opposite = pass ? `${config.type} forbids this: ${reason}` : `${config.type} holds`;
  return { pass: !pass, score: 1 - score, reason: opposite, weight };
}

/** The score is the weighted mean. It passes at the threshold or, with none, when every grader passes. */
export function combine(grades: Weighted[], threshold: number | undefined): Grade {
  const sum = (of: (grade: Weighted) => number) => grades.reduce((total, grade) => total + of(grade), 0);
  const score = sum(({ score, weight }) => score * weight) / sum(({ weight }) => weight);
  const failed = grades.filter(({ pass }) => !pass);
  const reason = (failed.length > 0 ? failed : grades).map(({ reason }) => reason).join("; ");
  if (threshold === undefined) return { pass: failed.length === 0, score, reason };
  // Without the slack, weights of 0.1 and 0.7 do not reach 0.8.
  const pass = score >= threshold - 1e-9;
  const verdict = `the score ${Number(score.toFixed(3))} ${pass ? "reaches" : "is below"} the threshold ${threshold}`;
  return { pass, score, reason: `${verdict}: ${reason}` };
}
