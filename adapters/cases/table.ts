/** What every format comes down to: named columns of text. */
export interface Table {
  /** The file's name in messages. */
  name: string;
  columns: string[];
  /** `cells` follows `columns`. A cell that a record leaves out is undefined. */
  records: { line: number; cells: (string | undefined)[] }[];
}

export interface CaseFormat {
  extensions: string[];
  /** `text` has Unix line endings. `isKnown` tells which names play a part in a case, for finding a header. */
  read(text: string, name: string, isKnown: (column: string) => boolean): Table;
}

/** A format may stop reading once it is past either limit; the loader then refuses the file. */
export const MAX_CASES = 1_000_000;
export const MAX_COLUMNS = 1_000;

/** Drops the padding and the invisible characters that come along with a pasted name. */
export function cleanColumnName(name: string): string {
  return name.replace(/[\u200b\ufeff]/g, "").trim();
}
