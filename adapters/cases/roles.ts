import { columnKey, looksLikeAnswer, ROLES, type Role, roleOf } from "../../core/columns.ts";
import type { Config } from "../../core/config.ts";
import { InputError } from "../../core/errors.ts";
import { nearest } from "../text/nearest.ts";
import type { Table } from "./table.ts";

type Mapping = Config["evals"]["columns"];
/** The column that plays each part. */
export type Roles = Partial<Record<Role, string>> & { input: string };

const named = (table: Table, name: string | undefined) =>
  table.columns.find((column) => name !== undefined && columnKey(column) === columnKey(name));
const listed = (columns: string[]) =>
  columns
    .slice(0, 20)
    .map((column) => JSON.stringify(column.slice(0, 40)))
    .join(", ");
const mappingLine = (role: Role, column = "NAME") =>
  `\`columns: {${role}: ${/^\w{1,40}$/.test(column) ? column : listed([column])}}\``;

/** Files may name their columns differently, but a mapping that fits none of them is a typo. */
export function checkMapping(tables: Table[], mapping: Mapping): void {
  for (const [role, name] of Object.entries(mapping)) {
    const [table] = tables;
    if (!table || tables.some((table) => named(table, name))) continue;
    throw new InputError(
      `evals.columns.${role} is "${name}", but ${table.name} has no such column. Did you mean ${listed([nearest(name, table.columns) ?? ""])}? Its columns are ${listed(table.columns)}.`,
    );
  }
}

export function assignRoles(table: Table, mapping: Mapping, graded: string[]): Roles {
  const roles: Partial<Roles> = {};
  for (const role of ROLES) roles[role] = named(table, mapping[role]);
  if (roles.input && roles.input === roles.expected) {
    throw new InputError(
      `evals.columns makes "${roles.input}" of ${table.name} both the input and the expected answer. Name two different columns.`,
    );
  }
  const mapped = Object.values(roles);
  // A label column can also be the group, but no other mapped column has a second part.
  const free = table.columns.filter((column) => !mapped.includes(column) || column === roles.group);
  for (const role of ROLES) roles[role] ??= byName(table, role, free);

  const others = table.columns.filter((column) => !Object.values(roles).includes(column));
  const turns = others.find((column) => columnKey(column) === "turns");
  if (turns) {
    throw new InputError(
      `${table.name} has a "${turns}" column, and multi-turn cases are not supported by this version of Ratchet. Remove the column, or rename it to pass it to the harness as text.`,
    );
  }
  const isCandidate = (column: string) =>
    !looksLikeAnswer(column) && !column.startsWith("__") && !graded.includes(columnKey(column));
  return { ...roles, input: roles.input ?? onlyCandidate(table, others.filter(isCandidate)) };
}

function byName(table: Table, role: Role, columns: string[]): string | undefined {
  const rankOf = (column: string) => (roleOf(column)?.role === role ? (roleOf(column)?.rank ?? 0) : Infinity);
  const best = Math.min(...columns.map(rankOf));
  const matches = best === Infinity ? [] : columns.filter((column) => rankOf(column) === best);
  if (matches.length <= 1) return matches[0];
  throw new InputError(
    `${table.name} has several columns that could be the ${role === "expected" ? "expected answer" : role}: ${listed(matches)}. Choose one with evals.columns: under \`evals:\` in the config, add ${mappingLine(role, matches[0])}.`,
  );
}

/** One column left over is the input, if it holds sentences and its name does not read like one of them. */
function onlyCandidate(table: Table, candidates: string[]): string {
  const [only] = candidates;
  const position = table.columns.indexOf(only ?? "");
  const sentences = table.records.filter(({ cells }) => /\S\s+\S/.test(cells[position] ?? ""));
  const isHeader = table.columns.length > 1 || /^[\p{L}_]+$/u.test(only ?? "");
  if (only && candidates.length === 1 && isHeader && sentences.length > table.records.length / 2) return only;
  throw new InputError(
    `${table.name} has no input column; its columns are ${listed(table.columns)}. If those are not column names, add a header such as "input,expected". If they are, choose one with evals.columns: under \`evals:\` in the config, add ${mappingLine("input", only)}.`,
  );
}
