import { relative, resolve } from "node:path";
import { loadCases } from "../adapters/cases/load.ts";
import { withJsonValues } from "../adapters/graders/json-values.ts";
import { readScripts } from "../adapters/graders/scripts.ts";
import { valueFileReader } from "../adapters/graders/value-files.ts";
import type { Project } from "../adapters/project.ts";
import { readText } from "../adapters/text/decode.ts";
import type { Config } from "../core/config.ts";
import { exposedCases, refuseCopies } from "../core/exposure.ts";
import { count } from "../core/format.ts";
import { assignSplits } from "../core/splits.ts";
import { takeInFolder } from "./arrival.ts";
import { readHarness } from "./harness-folder.ts";

export async function readSources(project: Project, given?: Config) {
  const { dir, configFile } = project;
  const written = given ?? (await (await import("../adapters/config/load.ts")).loadConfig(configFile));
  const values = valueFileReader(dir);
  const grade = await values.fill(await withJsonValues(written.evals.grade, configFile), "evals.grade");
  const config = { ...written, evals: { ...written.evals, grade } };
  // The columns that the driver names are kept from the harness, like those that a grader names, and so are a hook's
  // `__` columns. With no weight, these stand-ins grade nothing.
  const { driver, beforeEach, afterEach } = config.evals;
  const standIns = [driver, ...(`${beforeEach} ${afterEach}`.match(/\{\{ *__[^{}]*\}\}/g) ?? [])].flatMap((value) =>
    value ? [{ type: "command" as const, value, weight: 0 }] : [],
  );
  const { rows, files, taskFolders } = await loadCases(dir, { ...config.evals, grade: [...grade, ...standIns] });
  for (const row of rows) if (row.assert) row.assert = await values.fill(row.assert, row.source);
  const scripts = await readScripts(dir, config, rows);
  const caseFiles = files.map((file) => relative(dir, file));
  const graderFiles = [...values.files(), ...scripts.withheld, ...taskFolders.map((folder) => relative(dir, folder))];
  return { config, rows, caseFiles, graderFiles, scripts: scripts.tree };
}

/** Reads the cases, and stores the split of each that is new. */
export async function readSuite(project: Project, notify?: (message: string) => void, config?: Config) {
  const { store } = project;
  const sources = await readSources(project, config);
  const { rows, caseFiles } = sources;
  const folder = await readHarness(project, sources);
  const { tree } = await takeInFolder(project, await store.ledger.state(), folder.tree);
  for (const file of caseFiles) refuseCopies(tree, file, await readText(resolve(project.dir, file), file));
  const { cases, changes } = await store.splits.update((stored) =>
    assignSplits(rows, stored, exposedCases(tree, rows, stored)),
  );
  const moves = [...changes.values()].flatMap(({ caseId, moved }) =>
    caseId && moved ? [`${caseId}, as ${moved.why}`] : [],
  );
  if (moves.length) notify?.(`${count(moves.length, "case")} moved to train, such as ${moves[0]}.`);
  return { ...sources, cases };
}
