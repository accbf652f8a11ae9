import { CsvError, type Options, parse } from "csv-parse/sync";
import { columnKey } from "../../core/columns.ts";
import { InputError } from "../../core/errors.ts";
import { excerpt } from "../text/excerpt.ts";
import { findLayout, type Layout } from "./csv-layout.ts";
import { type CaseFormat, cleanColumnName, MAX_CASES, MAX_COLUMNS } from "./table.ts";

type Row = { line: number; cells: string[] };

const QUOTING =
  'Put a cell in double quotes when it holds the delimiter, a quote or a line break, and write each " inside it as "".';

export const csv: CaseFormat = {
  extensions: [".csv", ".tsv", ".tab", ".txt"],
  read(source, name, isKnown) {
    const text = source.replace(/\cZ\s*$/, "");
    const layout = findLayout(text, isKnown);
    const [head, ...rows] = layout ? readRows(text, layout, name) : [];
    if (!head) return { name, columns: [], records: [] };

    const header = head.cells.map(cleanColumnName);
    // Joining two exports leaves the second one's header among the cases.
    const repeatsHeader = ({ cells }: Row) =>
      header.length > 1 && header.every((column, i) => cells[i]?.trim() === column);
    const records = rows.filter((row) => row.cells.some((cell) => cell.trim()) && !repeatsHeader(row));
    const named = [...header.keys()].filter((index) => header[index] && !/^Unnamed: \d+$/.test(header[index]));
    for (const { line, cells } of records) {
      // pandas and R write row numbers in a first column with no name.
      const stray = cells.find((cell, index) => !header[index] && cell.trim() && !(index === 0 && /^\d+$/.test(cell)));
      if (stray === undefined) continue;
      throw new InputError(
        `${name}:${line}: the cell ${excerpt(stray)} is under no column of the header on line ${head.line}. Name its column, or check the quotes. ${QUOTING}`,
      );
    }
    const columns = named.map((index) => header[index] ?? "");
    if (columns.length > MAX_COLUMNS) return { name, columns, records: [] };
    const keys = columns.map(columnKey);
    const twice = columns.find((_column, index) => keys.indexOf(keys[index] ?? "") !== index);
    if (twice)
      throw new InputError(`${name}:${head.line}: two columns are named ${excerpt(twice)}. Rename or remove one.`);
    return {
      name,
      columns,
      records: records.map(({ line, cells }) => ({ line, cells: named.map((i) => cells[i] ?? "") })),
    };
  },
};

/** A quote in the middle of a typed cell is harmless. One that may have swallowed other rows is not. */
function readRows(text: string, layout: Layout, name: string): Row[] {
  const strict = parseRows(text, layout, { trim: true });
  if (strict.brokenAt === undefined) return strict.rows;
  const relaxed = parseRows(text, layout, { ltrim: true, relax_quotes: true });
  const doubtful = relaxed.rows.find(
    ({ line, cells }) =>
      line >= (strict.brokenAt ?? 0) && cells.some((cell) => cell.startsWith('"') && /\n|\\"/.test(cell)),
  );
  const line = doubtful?.line ?? relaxed.brokenAt;
  if (line !== undefined)
    throw new InputError(`${name}:${line}: a quote in this row is not closed, or not doubled. ${QUOTING}`);
  return relaxed.rows;
}

function parseRows(text: string, layout: Layout, options: Options): { rows: Row[]; brokenAt?: number } {
  const rows: Row[] = [];
  let line = layout.line;
  try {
    parse(text.slice(layout.offset), {
      ...options,
      delimiter: layout.delimiter,
      record_delimiter: "\n",
      relax_column_count: true,
      on_record(cells: string[]) {
        if (cells.some(Boolean)) rows.push({ line, cells });
        for (const cell of cells) if (cell.includes("\n")) line += cell.split("\n").length - 1;
        line += 1;
        if (rows.length > MAX_CASES + 1) throw new RangeError("too many rows");
        return null;
      },
    });
  } catch (error) {
    if (error instanceof CsvError) return { rows, brokenAt: line };
    if (!(error instanceof RangeError)) throw error;
  }
  return { rows };
}
