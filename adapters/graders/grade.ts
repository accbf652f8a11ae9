import type { CaseRow } from "../../core/case.ts";
import { kindOf } from "../../core/config/grader-kind.ts";
import type { GraderConfig, GraderKind } from "../../core/config/graders.ts";
import { InputError } from "../../core/errors.ts";
import { answerFor } from "./answer.ts";
import { combine, type Grade, type Weighted, weighted } from "./combine.ts";
import { type Attempt, Fault, type Grader, type Subject, type Verdict } from "./grader.ts";
import { isJson } from "./is-json.ts";
import { cost, latency } from "./limits.ts";
import { number } from "./number.ts";
import { regex } from "./regex.ts";
import { contains, containsSeveral, equals, startsWith } from "./text.ts";
import { toolCalls } from "./tool-calls/tool-calls.ts";

/** The kinds that take a process or a model. The caller brings them. */
export type SlowKind = "javascript" | "python" | "command" | "llm-rubric";
export type SlowGraders = Record<SlowKind, (answer: string, config: GraderConfig) => Promise<Verdict>>;

const QUICK: Record<Exclude<GraderKind, SlowKind>, Grader> = {
  equals,
  contains,
  icontains: contains,
  "contains-any": containsSeveral,
  "contains-all": containsSeveral,
  "icontains-any": containsSeveral,
  "icontains-all": containsSeveral,
  "starts-with": startsWith,
  regex,
  number,
  "is-json": isJson,
  "tool-calls": toolCalls,
  cost,
  latency,
};
const quick = (config: GraderConfig) => (QUICK as Partial<Record<GraderKind, Grader>>)[kindOf(config)];

/** A case's own assertions stand in for the suite's, as does a task's verifier. One that weighs nothing could change no result. */
export const gradersFor = (suite: GraderConfig[], { assert, task }: Pick<CaseRow, "assert" | "task">) =>
  task ? [] : (assert?.length ? assert : suite).filter(({ weight }) => weight !== 0);

function checkedAnswer(config: GraderConfig, subject: Subject, which = "A case"): string {
  const found = answerFor(config, subject);
  const problem = "problem" in found ? found.problem : quick(config)?.refuse?.(found.answer, config);
  if (problem || "problem" in found) throw new InputError(`${which} cannot be graded by ${config.type}: ${problem}`);
  return found.answer;
}

/** Refuses, before anything is spent, a case that no output could pass. With a driver, a case needs no grader. */
export function checkGradable(suite: GraderConfig[], rows: CaseRow[], hasDriver = false): void {
  for (const row of rows) {
    const graders = gradersFor(suite, row);
    if (graders.length === 0 && !hasDriver && !row.task)
      throw new InputError(`${row.source}: every grader of this case has weight 0. Give one of them a weight.`);
    for (const config of graders) checkedAnswer(config, row, `${row.source}: this case`);
  }
}

/** Grades an attempt, beside the verdicts already `given`. A grader's own failure is thrown as a `Fault`. */
export async function gradeAttempt(
  suite: GraderConfig[],
  subject: Subject,
  attempt: Attempt,
  slow: SlowGraders,
  given: Weighted[] = [],
): Promise<Grade> {
  const grades = [...given];
  for (const config of gradersFor(suite, subject)) {
    const answer = checkedAnswer(config, subject);
    try {
      const verdict =
        quick(config)?.compare(answer, attempt, config, subject) ??
        (await slow[kindOf(config) as SlowKind](answer, config));
      grades.push(weighted(config, verdict));
    } catch (error) {
      throw error instanceof Fault ? new Fault(`the ${config.type} grader failed: ${error.message}`) : error;
    }
  }
  return combine(grades, subject.threshold);
}

/** Grades a bare output at once and for free: it took no time and made no call, and code and judges fail it unasked. */
export function grade(suite: GraderConfig[], subject: Subject, output: string): Grade {
  const attempt = { output, calls: [], usd: 0, ms: 0 };
  const grades = gradersFor(suite, subject).map((config) => {
    const verdict = quick(config)?.compare(checkedAnswer(config, subject), attempt, config, subject);
    return weighted(config, verdict ?? { pass: false, final: true, reason: `${config.type} was not run` });
  });
  return combine(grades, subject.threshold);
}

/** Whether a harness that prints nothing is sure to pass this case. It runs no script and asks no judge. */
export const passesEmptyOutput = (suite: GraderConfig[], subject: Subject): boolean =>
  gradersFor(suite, subject).length > 0 && grade(suite, subject, "").pass;
