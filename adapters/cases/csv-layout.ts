import { parse } from "csv-parse/sync";
import { bestHeader, headerCandidates, ROWS_SEARCHED } from "./grid.ts";
import { cleanColumnName } from "./table.ts";

export interface Layout {
  delimiter: string;
  /** The header's line, from 1. */
  line: number;
  /** Where the header starts in the text. */
  offset: number;
}

const DELIMITERS = [",", "\t", ";", "|"];

/** Finds the header, which may stand below a title, and the delimiter, by where the known column names are. */
export function findLayout(text: string, isKnown: (column: string) => boolean): Layout | undefined {
  const blankLines = (/^[\s,;|]*\n/.exec(text)?.[0] ?? "").split("\n").length;
  const lines = text.split("\n", blankLines + ROWS_SEARCHED);
  const declared = /^"?sep=(.)"?[,;\t ]*$/i.exec(lines[0] ?? "")?.[1];
  const start = lines.findIndex((line, index) => /[^\s,;|"]/.test(line) && !(declared && index === 0));
  if (start < 0) return undefined;

  const candidates = (declared ? [declared] : DELIMITERS).flatMap((delimiter) => {
    const rows = lines.map((line, index) => (index < start ? [] : cellsOf(line, delimiter)));
    return headerCandidates(rows, start, isKnown).map((candidate) => ({ ...candidate, delimiter }));
  });
  const best = bestHeader(candidates);
  if (!best) return undefined;
  const offset = lines.slice(0, best.index).reduce((sum, line) => sum + line.length + 1, 0);
  // With one column, a comma in a line is part of its text. Decoded text holds no NUL.
  return { delimiter: best.width > 1 ? best.delimiter : "\0", line: best.index + 1, offset };
}

function cellsOf(line: string, delimiter: string): string[] {
  // Most lines have no quote, and a parser for each would take longer than reading a small file.
  if (!line.includes('"')) return line.trim() ? line.slice(0, 100_000).split(delimiter).map(cleanColumnName) : [];
  try {
    const [cells = []] = parse(line.slice(0, 100_000), { delimiter, ltrim: true, relax_quotes: true });
    return cells.map(cleanColumnName);
  } catch {
    return line.split(delimiter).map(cleanColumnName);
  }
}
