import { readEnv } from "../adapters/config/env.ts";
import type { Project } from "../adapters/project.ts";
import { checkCommand } from "../core/command.ts";
import { alphaOf, FULL_BUDGET } from "../core/error-budget.ts";
import { InputError } from "../core/errors.ts";
import { hashOf } from "../core/hash.ts";
import { costObstacle } from "../core/policies/ending.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { priceContext, suiteOf } from "../core/stale.ts";
import { checkGrading, gradingContext, storeScripts } from "./grading.ts";
import { modelContext } from "./lab/models.ts";
import { chooseSandbox } from "./lab/sandbox.ts";
import { readSuite } from "./suite.ts";
import { checkTasks, storeTasks, taskContext } from "./tasks.ts";

export async function takeSnapshot(project: Project, notify?: (message: string) => void): Promise<Snapshot> {
  const { config, rows, cases, caseFiles, graderFiles, scripts: scriptFiles } = await readSuite(project, notify);
  checkGrading(config, rows);
  if (config.gate.objective === "cost" && !config.model) {
    throw new InputError(
      "gate.objective is cost, which is what the agent's model calls cost, and the config has no model. Add `model`, or remove gate.objective.",
    );
  }
  const obstacle = costObstacle({ config, cases }, alphaOf(FULL_BUDGET));
  if (obstacle) notify?.(obstacle);
  checkCommand(config.harness.command, rows);
  const env = readEnv(project.dir);
  checkTasks(config, rows, env, notify);
  const sandbox = await chooseSandbox(project, config, rows, notify);
  await storeTasks(project, rows);

  const { command, timeout, maxCalls, errorExitCodes } = config.harness;
  const passed = config.harness.env.map((name) => [name, env[name] ?? null]);
  const model = modelContext(config, env);
  const scripts = await storeScripts(project, config, rows, scriptFiles);
  const context = hashOf([
    command,
    timeout,
    maxCalls,
    errorExitCodes,
    passed,
    sandbox.context,
    model,
    config.evals.grade,
    ...gradingContext(config, rows, scripts, env),
    ...taskContext(config, rows, env),
    ...priceContext(config),
  ]);
  const suite = suiteOf(context, cases, config);
  return { config, cases, caseFiles, graderFiles, scripts, sandbox: sandbox.kind, context, suite };
}
