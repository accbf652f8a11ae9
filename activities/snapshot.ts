import { relative, resolve } from "node:path";
import { loadCases } from "../adapters/cases/load.ts";
import { readEnv } from "../adapters/config/env.ts";
import { loadConfig } from "../adapters/config/load.ts";
import { readFolder } from "../adapters/folder/read.ts";
import { checkGradable } from "../adapters/graders/grade.ts";
import type { Project } from "../adapters/project.ts";
import { resolveSandbox } from "../adapters/sandbox/open.ts";
import { casesQuotedIn } from "../core/check/copied.ts";
import { checkCommand } from "../core/command.ts";
import { hashOf } from "../core/hash.ts";
import { isReplay, type Snapshot } from "../core/snapshot.ts";
import { assignSplits } from "../core/splits.ts";
import { stackTree } from "../core/state.ts";

export type Sources = Pick<Snapshot, "config" | "caseFiles">;

export async function readSources(project: Project) {
  const config = await loadConfig(project.configFile);
  const { rows, files } = await loadCases(project.dir, config.evals);
  return { config, rows, caseFiles: files.map((file) => relative(project.dir, file)) };
}

/** The harness folder as it is now, without the files that would give the answers away. */
export async function readHarness(project: Project, { config, caseFiles }: Sources) {
  const { path, include, exclude } = config.harness;
  const never = [project.configFile, ...caseFiles, ...(config.recording ? [config.recording.file] : [])];
  const dir = resolve(project.dir, path);
  return {
    dir,
    ...(await readFolder(dir, { include, exclude, never: never.map((file) => resolve(project.dir, file)) })),
  };
}

/** Reads the cases, and stores the split of each that is new. */
export async function readSuite(project: Project) {
  const { store } = project;
  const { config, rows, caseFiles } = await readSources(project);
  const state = await store.ledger.state();
  const trees = [(await readHarness(project, { config, caseFiles })).tree];
  if (state.live) trees.push(await store.blobs.getTree(stackTree(state)));
  const quoted = new Set(trees.flatMap((tree) => casesQuotedIn(tree, rows)));
  const { cases } = await store.splits.update((stored) => assignSplits(rows, stored, quoted));
  return { config, rows, cases, caseFiles };
}

export async function takeSnapshot(project: Project, notify?: (message: string) => void): Promise<Snapshot> {
  const { config, rows, cases, caseFiles } = await readSuite(project);
  checkGradable(config.evals.grade, rows);
  checkCommand(config.harness.command, rows);
  const sandbox = await resolveSandbox(config.sandbox.kind, notify);

  const env = readEnv(project.dir);
  const { command, timeout, maxCalls, errorExitCodes } = config.harness;
  const passed = config.harness.env.map((name) => [name, env[name] ?? null]);
  const endpoint = isReplay(config) ? "replay" : (config.model?.baseUrl ?? env.OPENAI_BASE_URL ?? null);
  const model = config.model ? [config.model.name, endpoint] : null;
  const context = hashOf([command, timeout, maxCalls, errorExitCodes, passed, sandbox, model, config.evals.grade]);
  const suite = hashOf([context, cases.map((each) => `${each.hash}:${each.split}`).sort()]);
  return { config, cases, caseFiles, sandbox, context, suite };
}
