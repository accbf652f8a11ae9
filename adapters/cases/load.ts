import { basename, dirname, extname, resolve } from "node:path";
import type { CaseRow } from "../../core/case.ts";
import type { Config } from "../../core/config.ts";
import { InputError } from "../../core/errors.ts";
import { liesIn } from "../folder/names.ts";
import { isBfcl, isBfclAnswers, withBfclAnswers } from "./bfcl.ts";
import { tableOf } from "./document.ts";
import { taskReader } from "./harbor/suite.ts";
import { withIds } from "./ids.ts";
import { isPromptfoo } from "./promptfoo/detect.ts";
import { createReader, EXTENSIONS, type Found, filesIn, find, type Reader } from "./reader.ts";
import { checkMapping } from "./roles.ts";
import { rowsOf } from "./rows.ts";
import { MAX_CASES, type Table, tooManyCases } from "./table.ts";

/** Beside Harbor tasks, these are a data set's description. */
const isAboutTasks = ({ path }: Found) => !EXTENSIONS.includes(extname(path)) || /\.(json|ya?ml|txt)$/.test(path);
const asFolder = (found: Found) =>
  basename(found.path) === "task.toml" ? { ...found, path: dirname(found.path), isFolder: true } : found;

/** The cases that `evals.cases` names, and the absolute paths of the files and the task folders that they were read from. */
export async function loadCases(
  projectDir: string,
  evals: Config["evals"],
): Promise<{ rows: CaseRow[]; files: string[]; taskFolders: string[] }> {
  const reader = createReader(projectDir, evals);
  const exclusions = evals.cases.filter((entry) => entry.startsWith("!"));
  const excluded = (await Promise.all(exclusions.map((entry) => find(entry.slice(1), projectDir)))).flat();
  const isLeftOut = (path: string) => excluded.some((each) => liesIn(path, asFolder(each).path));
  const tasks = taskReader(projectDir, reader, isLeftOut);
  const inTask = (path: string): boolean =>
    tasks.folders.has(path) || (path !== dirname(path) && inTask(dirname(path)));
  const seen = new Set<string>();
  const tables: Table[] = [];
  const folders: CaseRow[][] = [];
  let count = 0;

  async function take(found: Found): Promise<void> {
    const key = `${found.path}#${found.part ?? ""}`;
    if (seen.has(key) || inTask(found.path)) return;
    seen.add(key);
    if (found.isFolder) {
      const rows = await tasks.read(found.path);
      count += rows?.length ?? 0;
      if (rows) folders.push(rows);
      for (const file of found.matched ? [] : await filesIn(found.path))
        if (!rows || !isAboutTasks(file)) await take(file);
    } else if (isLeftOut(found.path)) {
      reader.files.add(found.path);
    } else {
      const read = (await tablesIn(found, reader)).filter(({ records }) => records.length > 0);
      for (const table of read) count += table.records.length;
      tables.push(...read);
    }
    if (count > MAX_CASES) throw tooManyCases(reader.nameOf(found.path));
  }

  for (const entry of evals.cases.filter((each) => !exclusions.includes(each))) {
    const found = (await find(entry, projectDir)).map(asFolder);
    if (found.length === 0) {
      throw new InputError(
        `evals.cases names ${entry}, but there is no such file in ${resolve(projectDir)}. Paths are relative to the config; correct it, or create the file.`,
      );
    }
    const before = tasks.folders.size;
    for (const each of found) if (each.isFolder) await take(each);
    for (const each of found) if (tasks.folders.size === before || !isAboutTasks(each)) await take(each);
  }
  tasks.refuseUnsupported();
  if (count === 0) {
    throw new InputError(
      `There are no cases in ${evals.cases.join(", ")}. A table needs a header such as "input,expected" and a row for each case; a JSON or YAML file needs an object for each.`,
    );
  }
  // A glob may name both a promptfoo config and the files of its tests, which must get its defaults.
  const included = new Set(tables.filter(({ includedBy }) => includedBy).map(({ name }) => name));
  const own = tables.filter(({ name, includedBy }) => includedBy || !included.has(name));
  checkMapping(own, evals.columns);
  const rows = withIds([...own.map((table) => rowsOf(table, evals)), ...folders].flat());
  return { rows, files: [...reader.files], taskFolders: [...tasks.folders] };
}

async function tablesIn(file: Found, reader: Reader): Promise<Table[]> {
  if (file.matched && isBfclAnswers(file.path)) return [];
  const tables: Table[] = [];
  for (const content of await reader.read(file)) {
    if (isPromptfoo(content)) {
      const { promptfooTables } = await import("./promptfoo/suite.ts");
      tables.push(...(await promptfooTables(content, file.path, reader)));
    } else {
      const table = "items" in content ? tableOf(content) : content;
      tables.push(isBfcl(table) ? await withBfclAnswers(table, file.path, reader) : table);
    }
  }
  return tables;
}
