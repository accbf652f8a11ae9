import type { CaseRow, Split } from "../../core/case.ts";
import { columnKey, looksLikeAnswer, placeholdersIn, roleOf } from "../../core/columns.ts";
import type { Config } from "../../core/config.ts";
import { InputError } from "../../core/errors.ts";
import { excerpt } from "../text/excerpt.ts";
import { promptfooAnswer, refuseAssertionColumns } from "./promptfoo.ts";
import { assignRoles, type Roles } from "./roles.ts";
import type { Table } from "./table.ts";

const meaning = <T>(value: T, words: string) => words.split(" ").map((word): [string, T] => [word, value]);
const SPLITS = new Map<string, Split>([
  ...meaning<Split>("train", "train training"),
  ...meaning<Split>("holdout", "holdout heldout test testing dev val valid validation eval"),
  ...meaning<Split>("sealed", "sealed"),
]);
const FLAGS = new Map([
  ...meaning(true, "true t yes y 1 1.0 x on ✓ ✔ wahr vrai verdadero ja oui"),
  ...meaning(false, "false f no n 0 0.0 off falsch faux falso nein non"),
]);

/** A table's cases. `id` is empty where the file gives none. */
export function rowsOf(table: Table, evals: Config["evals"]): CaseRow[] {
  const graded = evals.grade.flatMap((grader) => placeholdersIn(grader.value ?? "")).map(columnKey);
  const roles = assignRoles(table, evals.columns, graded);
  refuseAssertionColumns(table, roles.expected);
  const answerColumns = table.columns.filter((column) => column !== roles.input && graded.includes(columnKey(column)));
  const varColumns = table.columns.filter(
    (column) => !answerColumns.includes(column) && isVisible(column, table, roles),
  );
  const positions = new Map<string | undefined, number>(table.columns.map((column, index) => [column, index]));

  return table.records.map(({ line, cells }) => {
    const source = `${table.name}:${line}`;
    const cell = (column: string | undefined) => cells[positions.get(column) ?? -1] ?? "";
    const pick = (columns: string[]) =>
      Object.fromEntries(columns.filter((c) => cells[positions.get(c) ?? -1] !== undefined).map((c) => [c, cell(c)]));
    const choice = <T>(column: string | undefined, choices: Map<string, T>, valid: string): T | undefined => {
      const word = columnKey(cell(column));
      if (!word || choices.has(word)) return choices.get(word);
      throw new InputError(
        `${source}: ${excerpt(cell(column))} is not a value for "${column}". Write ${valid}, or leave it empty.`,
      );
    };

    const input = cell(roles.input);
    if (!input.trim())
      throw new InputError(`${source}: this case has nothing in "${roles.input}". Fill it in, or remove the row.`);
    const isPromptfoo = roles.expected?.toLowerCase() === "__expected";
    const expected = isPromptfoo ? promptfooAnswer(cell(roles.expected), evals.grade, source) : cell(roles.expected);
    const group = cell(roles.group).trim();
    const split = choice(roles.split, SPLITS, "train, holdout or sealed");
    return {
      id: cell(roles.id).trim(),
      input,
      ...(expected.trim() && { expected }),
      vars: pick(varColumns),
      ...(columnKey(roles.input) !== "input" && { inputColumn: roles.input }),
      ...(answerColumns.length > 0 && { answers: pick(answerColumns) }),
      ...(group && { group }),
      ...(split && { split }),
      mustPass: choice(roles.must_pass, FLAGS, "true or false") ?? false,
      source,
    };
  });
}

function isVisible(column: string, table: Table, roles: Roles): boolean {
  if ([roles.input, roles.expected, roles.split, roles.must_pass].includes(column)) return false;
  // `group: customer` leaves the harness its customer.
  if ([roles.id, roles.group].includes(column) && roleOf(column)?.rank === 0) return false;
  return !looksLikeAnswer(column) && !column.startsWith("__") && !isMetadataWithAnswer(column, table);
}

function isMetadataWithAnswer(column: string, table: Table): boolean {
  if (!/^(meta|metadata|extra|extrainfo|info|annotations?)$/.test(columnKey(column))) return false;
  const position = table.columns.indexOf(column);
  return table.records.some(({ cells }) =>
    [...(cells[position] ?? "").matchAll(/"([\w -]{1,60})"\s*:/g)].some(([, key = ""]) => looksLikeAnswer(key)),
  );
}
