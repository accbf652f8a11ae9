import { stat } from "node:fs/promises";
import { basename, extname, relative, resolve } from "node:path";
import { glob, isDynamicPattern } from "tinyglobby";
import type { CaseRow } from "../../core/case.ts";
import { columnKey, roleOf } from "../../core/columns.ts";
import type { Config } from "../../core/config.ts";
import { InputError } from "../../core/errors.ts";
import { compareText } from "../../core/hash.ts";
import { readText } from "../text/decode.ts";
import { withoutFence, withUnixLineEndings } from "../text/lines.ts";
import { csv } from "./csv.ts";
import { withIds } from "./ids.ts";
import { json } from "./json.ts";
import { checkMapping } from "./roles.ts";
import { rowsOf } from "./rows.ts";
import { type CaseFormat, MAX_CASES, MAX_COLUMNS, type Table } from "./table.ts";

const FORMATS: CaseFormat[] = [csv, json];

/** The cases of every file that `evals.cases` names, and those files' absolute paths. */
export async function loadCases(
  projectDir: string,
  evals: Config["evals"],
): Promise<{ rows: CaseRow[]; files: string[] }> {
  const files = [...new Set((await Promise.all(evals.cases.map((entry) => filesOf(entry, projectDir)))).flat())];
  const mapped = Object.values(evals.columns).map(columnKey);
  const isKnown = (column: string) => roleOf(column) !== undefined || mapped.includes(columnKey(column));

  const tables: Table[] = [];
  let count = 0;
  for (const file of files) {
    const table = await readTable(file, relative(projectDir, file), isKnown);
    count += table.records.length;
    if (count > MAX_CASES) {
      throw new InputError(
        `${table.name} takes the suite past the limit of ${MAX_CASES.toLocaleString("en")} cases. Use a sample: a few hundred are enough.`,
      );
    }
    if (table.records.length > 0) tables.push(table);
  }
  if (count === 0) {
    throw new InputError(
      `There are no cases in ${evals.cases.join(", ")}. A CSV file needs a header such as "input,expected" and a row for each case; a JSONL file needs an object for each.`,
    );
  }
  checkMapping(tables, evals.columns);
  return { rows: withIds(tables.flatMap((table) => rowsOf(table, evals))), files };
}

async function filesOf(entry: string, projectDir: string): Promise<string[]> {
  const path = resolve(projectDir, entry);
  const found = await stat(path).catch(() => undefined);
  if (found?.isDirectory()) {
    throw new InputError(
      `evals.cases names the folder ${entry}, and task folders are not supported by this version of Ratchet. Name files, or a glob such as "${entry.replace(/\/$/, "")}/*.csv".`,
    );
  }
  if (found) return [path];
  const matches = isDynamicPattern(entry)
    ? await glob(entry, { cwd: projectDir, absolute: true, expandDirectories: false })
    : [];
  // Excel keeps a ~$ file beside each one that is open.
  const files = matches.filter((file) => !basename(file).startsWith("~$"));
  if (files.length > 0) return files.sort(compareText);
  throw new InputError(
    `evals.cases names ${entry}, but there is no such file in ${resolve(projectDir)}. Paths are relative to the config; correct it, or create the file.`,
  );
}

async function readTable(file: string, name: string, isKnown: (column: string) => boolean): Promise<Table> {
  const format = FORMATS.find(({ extensions }) => extensions.includes(extname(file).toLowerCase()));
  if (!format) {
    const extensions = FORMATS.flatMap((format) => format.extensions).join(", ");
    throw new InputError(
      `${name} is not a kind of case file that Ratchet reads (${extensions}). Save it as CSV or JSONL, or leave it out of evals.cases.`,
    );
  }
  const table = format.read(withoutFence(withUnixLineEndings(await readText(file, name))), name, isKnown);
  if (table.columns.length > MAX_COLUMNS) {
    throw new InputError(
      `${name} is over the limit of ${MAX_COLUMNS.toLocaleString("en")} columns. Keep those that the harness and the graders use.`,
    );
  }
  return table;
}
