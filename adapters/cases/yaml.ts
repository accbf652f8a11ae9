import { tidyYaml } from "../text/yaml.ts";
import { holdsSuite, LIST_KEYS } from "./document.ts";
import { type CaseFormat, type Document, MAX_CASES, tooManyCases } from "./table.ts";
import { isBlock } from "./value.ts";
import { plainItems } from "./yaml-plain.ts";
import type { YamlRoot } from "./yaml-values.ts";

/** The parser takes about a hundred times a text's size in memory, so a long list is read this much at a time. */
const PART_LENGTH = 30_000;
const BLANK = String.raw`(?:[ \t]*(?:#.*)?\n)`;
const ROOT_LIST = new RegExp(String.raw`^(?:${BLANK}|---\n){0,999}?( *)- `);
const KEYED_LIST = new RegExp(String.raw`^(?:${LIST_KEYS.join("|")}):${BLANK}{1,999}( *)-\s`, "m");

/** A list of cases, a block that has such a list under a key, or a document for each case. */
export const yaml: CaseFormat = {
  extensions: [".yaml", ".yml"],
  async read(file) {
    const text = tidyYaml(await file.text());
    const read = (await import("./yaml-values.ts")).yamlReader(file.name);
    const document: Document = { name: file.name, items: [] };
    const add = (source: string, firstLine: number, cut: RegExp) => {
      for (const part of partsOf(source, firstLine, cut)) {
        const items = text.length > PART_LENGTH ? plainItems(part.text, file.name, part.line) : undefined;
        if (items) document.items.push(...items);
        else for (const root of read(part.text, (line) => part.line - 1 + line)) addRoot(document, root);
        if (document.items.length > MAX_CASES) throw tooManyCases(file.name);
      }
    };

    const list = text.length > PART_LENGTH && !/^---/m.test(text.slice(PART_LENGTH)) ? longList(text) : undefined;
    if (!list) add(text, 1, /\n(?=---\s)/g);
    else {
      const [before, items, after] = [text.slice(0, list.from), text.slice(list.from, list.to), text.slice(list.to)];
      const [above, skipped] = [linesIn(before), linesIn(items)];
      const [root] = read(before + after, (line) => (line > above ? line + skipped : line));
      if (isBlock(root?.value)) document.head = root.value;
      add(items, 1 + above, new RegExp(`\\n(?=${list.indent}-\\s)`, "g"));
    }
    return [document];
  },
};

function addRoot(document: Document, { line, value, lines }: YamlRoot): void {
  let list = value;
  if (isBlock(value) && !document.head && document.items.length === 0 && holdsSuite(value)) {
    const key = LIST_KEYS.find((each) => Array.isArray(value[each]));
    if (key || "tests" in value || "scenarios" in value) {
      document.head = key ? { ...value, [key]: [] } : value;
      list = key ? (value[key] ?? null) : null;
    }
  }
  const starts = Array.isArray(list) ? lines.get(list) : undefined;
  for (const [index, item] of (Array.isArray(list) ? list : [list]).entries()) {
    if (item !== null) document.items.push({ line: starts?.[index] ?? line, value: item });
  }
}

/** Where the lines of the list of cases are. Whatever an item holds is indented further than its dash. */
function longList(text: string): { from: number; to: number; indent: string } | undefined {
  const match = ROOT_LIST.exec(text) ?? KEYED_LIST.exec(text);
  if (!match) return undefined;
  const indent = match[1] ?? "";
  const from = match.index + match[0].length - indent.length - 2;
  const end = new RegExp(`\\n(?!${indent}[- ]|[ \\t]*(?:#|\\n|$))`, "g");
  end.lastIndex = from;
  return { from, to: end.test(text) ? end.lastIndex : text.length, indent };
}

function* partsOf(text: string, firstLine: number, cut: RegExp): Generator<{ text: string; line: number }> {
  for (let [from, line] = [0, firstLine]; from < text.length; ) {
    cut.lastIndex = from + PART_LENGTH;
    const part = text.slice(from, cut.test(text) ? cut.lastIndex : text.length);
    yield { text: part, line };
    from += part.length;
    line += linesIn(part);
  }
}

function linesIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
