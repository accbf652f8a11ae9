import { checkGradable, gradersFor } from "../adapters/graders/grade.ts";
import type { Project } from "../adapters/project.ts";
import type { CaseRow } from "../core/case.ts";
import { kindOf } from "../core/config/grader-kind.ts";
import type { GraderKind } from "../core/config/graders.ts";
import type { Config } from "../core/config.ts";
import { InputError } from "../core/errors.ts";
import type { Scripts } from "../core/snapshot.ts";
import type { Tree } from "../core/tree.ts";
import { modelContext } from "./lab/models.ts";
import { judgePrompt } from "./lab/rubric.ts";

const caseWith = ({ evals }: Config, rows: CaseRow[], ...kinds: GraderKind[]) =>
  rows.find((row) => gradersFor(evals.grade, row).some((grader) => kinds.includes(kindOf(grader))));

const commandsOf = ({ evals }: Config) =>
  [evals.driver, evals.beforeEach, evals.afterEach].flatMap((each) => each ?? []);

/** Refuses, before anything is spent, a suite that cannot be graded. */
export function checkGrading(config: Config, rows: CaseRow[]): void {
  checkGradable(config.evals.grade, rows, Boolean(config.evals.driver));
  // The driver and the hooks take columns as a command grader does.
  const commands = commandsOf(config).flatMap((value) =>
    value.includes("{{") ? [{ type: "command" as const, value }] : [],
  );
  if (commands.length > 0)
    checkGradable(
      commands,
      rows.map((row) => ({ ...row, assert: undefined })),
    );
  const judged = !config.judge && !config.model && caseWith(config, rows, "llm-rubric");
  if (judged) {
    throw new InputError(
      `${judged.source}: this case is graded by llm-rubric, and the config has no model to judge it. Add one, such as "judge: {model: {name: gpt-5}}".`,
    );
  }
}

/** Undefined when no trial runs anything outside the sandbox. */
export async function storeScripts({ store, dir }: Project, config: Config, rows: CaseRow[], files: Tree) {
  const runsScripts = commandsOf(config).length > 0 || caseWith(config, rows, "javascript", "python", "command");
  return runsScripts ? { tree: await store.blobs.putTree(files), dir } : undefined;
}

/** What a result depends on besides `evals.grade`. It is empty for a suite with none of this, whose results stay valid. */
export function gradingContext(config: Config, rows: CaseRow[], scripts: Scripts | undefined, env: NodeJS.ProcessEnv) {
  const { driver, conversation, beforeEach, afterEach, threshold } = config.evals;
  const rubric = caseWith(config, rows, "llm-rubric") && judgePrompt();
  const model = rubric || scripts ? config.judge?.model : undefined;
  const judge = model && modelContext({ ...config, model }, env);
  const price =
    caseWith(config, rows, "cost") && [config.model, ...(config.model?.also ?? [])].map((each) => each?.price ?? null);
  const parts = {
    driver,
    conversation,
    beforeEach,
    afterEach,
    threshold,
    scripts: scripts?.tree,
    rubric,
    judge,
    price,
  };
  return Object.values(parts).some((part) => part !== undefined) ? [parts] : [];
}
