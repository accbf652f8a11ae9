import type { CaseRow } from "../../core/case.ts";
import {
  columnKey,
  findColumn,
  PLACEHOLDER,
  placeholdersIn,
  type VisibleCase,
  visibleColumn,
} from "../../core/columns.ts";
import type { GraderConfig } from "../../core/config.ts";
import { InputError } from "../../core/errors.ts";
import type { Grader, Verdict } from "./grader.ts";
import { number } from "./number.ts";
import { contains, equals } from "./text.ts";

const GRADERS: { [Config in GraderConfig as Config["type"]]: Grader<Config> } = { equals, contains, number };

export type Subject = VisibleCase & Pick<CaseRow, "expected" | "answers">;

/** Passes when every grader does. The score is the share that do. */
export function grade(graders: GraderConfig[], subject: Subject, output: string): Verdict & { score: number } {
  const verdicts = graders.map((config): Verdict => {
    const found = answerFor(config, subject);
    if ("problem" in found) throw new InputError(`A case cannot be graded by ${config.type}: ${found.problem}`);
    return (GRADERS[config.type] as Grader<GraderConfig>).compare(found.answer, output, config);
  });
  const failed = verdicts.filter(({ pass }) => !pass);
  return {
    pass: failed.length === 0,
    score: (verdicts.length - failed.length) / verdicts.length,
    reason: (failed.length > 0 ? failed : verdicts).map(({ reason }) => reason).join("; "),
  };
}

/** Refuses, before anything is spent, a case that no output could pass. */
export function checkGradable(graders: GraderConfig[], rows: CaseRow[]): void {
  for (const row of rows) {
    for (const config of graders) {
      const found = answerFor(config, row);
      if ("problem" in found)
        throw new InputError(`${row.source}: this case cannot be graded by ${config.type}: ${found.problem}`);
    }
  }
}

function answerFor({ type, value }: GraderConfig, subject: Subject): { answer: string } | { problem: string } {
  const cell = (column: string) =>
    findColumn(subject.answers, column) ??
    (columnKey(column) === "expected" ? subject.expected : visibleColumn(subject, column));
  const missing = placeholdersIn(value ?? "").find((column) => !cell(column)?.trim());
  if (missing) {
    return {
      problem: `the grader's value uses {{${missing}}}, and the case has nothing in such a column. Fill it in, or correct the name in evals.grade.`,
    };
  }
  const answer = value?.replace(PLACEHOLDER, (_match, column: string) => cell(column) ?? "") ?? subject.expected;
  if (answer === undefined) {
    return {
      problem:
        "it has no expected answer to compare with. Fill it in, name the answer's column under `evals:` with `columns: {expected: NAME}`, or give the grader a `value`.",
    };
  }
  const problem = GRADERS[type].refuse?.(answer);
  return problem ? { problem } : { answer };
}
