import { parse } from "csv-parse/sync";
import { cleanColumnName } from "./table.ts";

export interface Layout {
  delimiter: string;
  /** The header's line, from 1. */
  line: number;
  /** Where the header starts in the text. */
  offset: number;
}

const DELIMITERS = [",", "\t", ";", "|"];
const LINES_SEARCHED = 50;

/** Finds the header, which may stand below a title, and the delimiter, by where the known column names are. */
export function findLayout(text: string, isKnown: (column: string) => boolean): Layout | undefined {
  const blankLines = (/^[\s,;|]*\n/.exec(text)?.[0] ?? "").split("\n").length;
  const lines = text.split("\n", blankLines + LINES_SEARCHED);
  const declared = /^"?sep=(.)"?[,;\t ]*$/i.exec(lines[0] ?? "")?.[1];
  const start = lines.findIndex((line, index) => /[^\s,;|"]/.test(line) && !(declared && index === 0));
  if (start < 0) return undefined;

  const candidates = (declared ? [declared] : DELIMITERS).flatMap((delimiter) => {
    const rows = lines.map((line, index) => (index < start ? [] : cellsOf(line, delimiter)));
    const filled = rows.map((cells) => cells.filter(Boolean).length);
    const known = rows.map((cells) => cells.filter(isKnown).length);
    return rows
      .map((cells, index) => ({ delimiter, index, known: known[index] ?? 0, width: cells.length }))
      .filter(({ index }) => index === start || (index > start && standsUnderTitle(index, filled, known, lines)));
  });
  const [best] = candidates.sort((a, b) => b.known - a.known || b.width - a.width || a.index - b.index);
  if (!best) return undefined;
  const offset = lines.slice(0, best.index).reduce((sum, line) => sum + line.length + 1, 0);
  // With one column, a comma in a line is part of its text. Decoded text holds no NUL.
  return { delimiter: best.width > 1 ? best.delimiter : "\0", line: best.index + 1, offset };
}

/** A case may say "question" too, so a header further down needs more than one familiar word in its favour. */
function standsUnderTitle(index: number, filled: number[], known: number[], lines: string[]): boolean {
  const width = filled[index] ?? 0;
  const knownHere = known[index] ?? 0;
  const above = [...filled.keys()].filter((line) => line < index && filled[line] && !lines[line]?.startsWith("#"));
  const mostKnownAbove = Math.max(0, ...above.map((line) => known[line] ?? 0));
  if (knownHere >= 2) return mostKnownAbove === 0 || above.every((line) => (filled[line] ?? 0) < width);
  if (mostKnownAbove > 0) return false;
  if (width > 1) return above.every((line) => filled[line] === 1) && (knownHere > 0 || filled[index + 1] === width);
  return knownHere > 0 && (above.length <= 1 || filled[index - 1] === 0);
}

function cellsOf(line: string, delimiter: string): string[] {
  try {
    const [cells = []] = parse(line.slice(0, 100_000), { delimiter, ltrim: true, relax_quotes: true });
    return cells.map(cleanColumnName);
  } catch {
    return line.split(delimiter).map(cleanColumnName);
  }
}
