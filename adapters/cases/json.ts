import { LosslessNumber, parse, stringify } from "lossless-json";
import { columnKey } from "../../core/columns.ts";
import { InputError, messageOf } from "../../core/errors.ts";
import { excerpt } from "../text/excerpt.ts";
import { type CaseFormat, cleanColumnName, MAX_CASES, MAX_COLUMNS, type Table } from "./table.ts";

const MAX_DEPTH = 200;
const SHAPE = 'Write one JSON object for each case, such as {"input": "…", "expected": "…"}.';

/** Objects one to a line, spread over lines, or in a list: the extension is a poor guide to which. */
export const json: CaseFormat = {
  extensions: [".jsonl", ".ndjson", ".json"],
  read(text, name) {
    const table: Table = { name, columns: [], records: [] };
    const positions = new Map<string, number>();
    for (const { line, source } of objectsIn(text, name)) {
      const cells: (string | undefined)[] = [];
      for (const [column, value] of fieldsOf(source, `${name}:${line}`)) {
        if (value === null) continue;
        const key = columnKey(cleanColumnName(column));
        const position = positions.get(key) ?? table.columns.push(cleanColumnName(column)) - 1;
        positions.set(key, position);
        if (cells[position] !== undefined) {
          throw new InputError(`${name}:${line}: two keys are named ${excerpt(column)}. Rename or remove one.`);
        }
        // The parser joins a string letter by letter. Keeping a flat copy spares the collector millions of pieces.
        cells[position] = structuredClone(typeof value === "string" ? value : stringify(value));
      }
      table.records.push({ line, cells });
      if (table.records.length > MAX_CASES || table.columns.length > MAX_COLUMNS) break;
    }
    return table;
  },
};

function fieldsOf(source: string, place: string): [string, unknown][] {
  try {
    const { vars, ...fields } = parse(source) as Record<string, unknown>;
    // promptfoo, like Ratchet's own task file, keeps columns under `vars`.
    const isBlock = vars && typeof vars === "object" && !Array.isArray(vars) && !(vars instanceof LosslessNumber);
    return [...Object.entries(fields), ...Object.entries(isBlock ? vars : { vars: vars ?? null })];
  } catch (error) {
    if (/[:,[]\s*-?(NaN|Infinity)\s*[,}\]]/.test(source)) {
      throw new InputError(`${place}: NaN and Infinity are not valid JSON. Write null, or put the word in quotes.`);
    }
    throw new InputError(`${place}: this is not valid JSON (${excerpt(messageOf(error), 120).slice(1, -1)}). ${SHAPE}`);
  }
}

/** Cuts out each outermost object with its line, which no parser gives, and bounds the depth before one recurses. */
function* objectsIn(text: string, name: string): Generator<{ line: number; source: string }> {
  let [line, depth, start, startLine] = [1, 0, 0, 1];
  let inString = false;
  let inList = false;
  const refuse = (at: number, problem: string) => new InputError(`${name}:${at}: ${problem}`);
  for (let index = 0; index < text.length; index++) {
    const char = text.charAt(index);
    if (inString) {
      if (char === "\n") break;
      if (char === "\\") index++;
      else if (char === '"') inString = false;
    } else if (char === "\n") line++;
    else if (depth === 0) {
      if (char === "{") [depth, start, startLine] = [1, index, line];
      else if (char === (inList ? "]" : "[")) inList = !inList;
      else if (!/[\s,]/.test(char)) throw refuse(line, `this is not a JSON object. ${SHAPE}`);
    } else if (char === '"') inString = true;
    else if (char === "{" || char === "[") {
      if (++depth > MAX_DEPTH)
        throw refuse(startLine, `this case is nested over ${MAX_DEPTH} levels deep. Flatten it.`);
    } else if ((char === "}" || char === "]") && --depth === 0) {
      yield { line: startLine, source: text.slice(start, index + 1) };
    }
  }
  if (depth > 0) throw refuse(startLine, `this is not valid JSON (a quote or a bracket is not closed). ${SHAPE}`);
  if (inList) throw refuse(line, "the list of cases is not closed, so the file may be cut short. End it with ].");
}
