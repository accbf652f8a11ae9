import { columnKey, looksLikeAnswer, placeholdersIn, ROLES, type Role, roleOf } from "../../core/columns.ts";
import type { Config } from "../../core/config.ts";
import { InputError } from "../../core/errors.ts";
import { sum } from "../../core/stats.ts";
import { nearest } from "../text/nearest.ts";
import type { Table } from "./table.ts";
import { isTagColumn } from "./tags.ts";
import { textOf } from "./value.ts";

type Mapping = Config["evals"]["columns"];
/** The column that plays each part. The input may be a `template` over several columns. */
export type Roles = Partial<Record<Role, string>> & { template?: string };

export const columnNamed = (table: Table, name: string | undefined) =>
  table.columns.find((column) => name !== undefined && columnKey(column) === columnKey(name));
const listed = (columns: string[]) =>
  columns
    .slice(0, 20)
    .map((column) => JSON.stringify(column.slice(0, 40)))
    .join(", ");
const mappingLine = (role: Role, column = "NAME") =>
  `\`columns: {${role}: ${/^\w{1,40}$/.test(column) ? column : listed([column])}}\``;

const namesIn = (mapped: string) => (placeholdersIn(mapped).length > 0 ? placeholdersIn(mapped) : [mapped]);

/** SVAMP and its kin give the story and the question apart, with the worked equation beside them. */
export const isWordProblem = (table: Table) =>
  ["body", "question"].every((name) => columnNamed(table, name)) &&
  ["equation", "formula"].some((name) => columnNamed(table, name));

/** Files may name their columns differently, but a mapping that fits none of them is a typo. */
export function checkMapping(tables: Table[], mapping: Mapping): void {
  const [table] = tables;
  for (const [role, mapped] of Object.entries(mapping)) {
    const names = role === "input" ? namesIn(mapped) : [mapped];
    const name = names.find((each) => !tables.some((table) => columnNamed(table, each)));
    if (!table || name === undefined) continue;
    throw new InputError(
      `evals.columns.${role} names "${name}", but ${table.name} has no such column. Did you mean ${listed([nearest(name, table.columns) ?? ""])}? Its columns are ${listed(table.columns)}.`,
    );
  }
}

export function assignRoles(table: Table, mapping: Mapping, graded: string[]): Roles {
  const input = mapping.input ?? table.hints?.input ?? (isWordProblem(table) ? "{{body}} {{question}}" : "");
  const parts = placeholdersIn(input).flatMap((name) => columnNamed(table, name) ?? []);
  const roles: Partial<Record<Role, string>> = {};
  for (const role of ROLES) roles[role] = columnNamed(table, role === "input" ? input : mapping[role]);
  const mapped = [...Object.values(roles), ...parts];
  // A label column can also be the group, but no other mapped column has a second part.
  const free = table.columns.filter((column) => !mapped.includes(column) || column === roles.group);
  const unseen = free.filter((column) => !table.hints?.shown?.includes(column));
  const isCandidate = (column: string) =>
    table.hints?.shown?.includes(column) ||
    (!looksLikeAnswer(column) && !column.startsWith("__") && !graded.includes(columnKey(column)));
  // Where every case has assertions of its own, it does not matter which of two answers is the expected one.
  const mustChoose = table.records.some(({ assert }) => !assert?.every(({ value }) => value !== undefined));
  for (const role of ROLES) {
    if (role === "input" && parts.length > 0) continue;
    roles[role] ??= byName(table, role, role === "expected" ? unseen : free, role !== "expected" || mustChoose);
  }
  if (roles.expected && [roles.input, ...parts].includes(roles.expected)) {
    throw new InputError(
      `evals.columns makes "${roles.expected}" of ${table.name} both the input and the expected answer. Name two different columns.`,
    );
  }
  if (parts.length > 0) return { ...roles, template: input };
  const others = table.columns.filter((column) => !Object.values(roles).includes(column));
  const candidates = others.filter(isCandidate);
  const untagged = candidates.filter((column) => !isTagColumn(column) && column !== columnNamed(table, mapping.tags));
  if (!roles.turns) roles.input ??= onlyCandidate(table, untagged.length ? untagged : candidates, !roles.expected);
  return roles;
}

function byName(table: Table, role: Role, columns: string[], mustChoose: boolean): string | undefined {
  const rankOf = (column: string) => (roleOf(column)?.role === role ? (roleOf(column)?.rank ?? 0) : Infinity);
  const best = Math.min(...columns.map(rankOf));
  const matches = best === Infinity ? [] : columns.filter((column) => rankOf(column) === best);
  if (matches.length <= 1) return matches[0];
  if (!mustChoose) return undefined;
  throw new InputError(
    `${table.name} has several columns that could be the ${role === "expected" ? "expected answer" : role}: ${listed(matches)}. Choose one with evals.columns: under \`evals:\` in the config, add ${mappingLine(role, matches[0])}.`,
  );
}

function longestOf({ columns, records }: Table, candidates: string[]): string | undefined {
  const lengthOf = (column: string) => sum(records.map(({ cells }) => textOf(cells[columns.indexOf(column)]).length));
  return candidates
    .map((column) => ({ column, length: lengthOf(column) }))
    .sort((a, b) => b.length - a.length)
    .at(0)?.column;
}

/** One column left over is the input, if it holds sentences and its name does not read like one of them. */
function onlyCandidate(table: Table, candidates: string[], lacksAnswer: boolean): string {
  const [only] = candidates;
  const position = table.columns.indexOf(only ?? "");
  const sentences = table.records.filter(({ cells }) => /\S\s+\S/.test(textOf(cells[position])));
  const isHeader = table.columns.length > 1 || /^[\p{L}_]+$/u.test(only ?? "");
  const fits = table.hints?.areVariables || (isHeader && sentences.length > table.records.length / 2);
  if (only && candidates.length === 1 && fits) return only;
  const joined = candidates.length === 2 ? ` To join two, write \`input: "{{${candidates.join("}} {{")}}}"\`.` : "";
  const answer = lacksAnswer ? " If a column holds the right answer, name it there too, as `expected`." : "";
  throw new InputError(
    `${table.name} has no input column; its columns are ${listed(table.columns)}. If those are not column names, add a header such as "input,expected". If they are, choose one with evals.columns: under \`evals:\` in the config, add ${mappingLine("input", longestOf(table, candidates))}.${joined}${answer}`,
  );
}
