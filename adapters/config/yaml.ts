import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { InputError, messageOf } from "../../core/errors.ts";
import { withoutFence, withUnixLineEndings } from "../text/lines.ts";
import type { KeyPath } from "./problem.ts";

export interface YamlFile {
  /** Every scalar is null or the text as written, so `007` and `1.50` keep their digits. */
  data: unknown;
  /** The line of the key, or of the nearest block around it. */
  lineOf(path: KeyPath): number;
}

const QUOTE_IT = "Put a value in quotes when it holds ': ' or starts with one of * & ! { [ @ %.";
const FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  DUPLICATE_KEY: "Keep one of the two.",
  RESOURCE_EXHAUSTION: "It is nested too deeply; a config needs four levels.",
  MULTIPLE_DOCS: "Remove the --- line.",
  BAD_DQ_ESCAPE: "Use single quotes around text with backslashes.",
};

export function parseYaml(source: string, file: string): YamlFile {
  const lineCounter = new LineCounter();
  const text = withoutFence(withUnixLineEndings(source))
    // Text copied from a web page has no-break spaces in its indentation and after its keys.
    .replace(/^[ \u00a0]*(?:-[ \u00a0]+)?(?:\w+:[ \u00a0]*)?/gm, (start) => start.replaceAll("\u00a0", " "));
  // Pretty errors quote the line, which may hold a key.
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line;
  const refuse = (offset: number | undefined, message: string) =>
    new InputError(`${file}:${lineAt(offset)}: ${message}`);

  const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  if (error) {
    const cause = error.code === "MULTIPLE_DOCS" ? "it holds several documents" : error.message.slice(0, 120);
    throw refuse(
      error.pos[0],
      `this is not valid YAML (${cause}). ${FIXES[error.code] ?? `Check the indentation. ${QUOTE_IT}`}`,
    );
  }
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === "number" || typeof node.value === "boolean") node.value = node.source;
      if (node.type === "PLAIN" && /^[“‘].*[”’]$/.test(node.source ?? "")) {
        throw refuse(
          node.range?.[0],
          "this value is in curly quotes, which YAML takes as part of it. Retype them as straight ones.",
        );
      }
    },
    Alias(_key, node) {
      if (!node.resolve(document)) throw refuse(node.range?.[0], `YAML reads the * here as a reference. ${QUOTE_IT}`);
    },
    Pair(_key, { key }) {
      if (isMap(key))
        throw refuse(
          key.range?.[0],
          'YAML reads {{…}} at the start of a value as a block. Put the value in quotes: "{{column}}".',
        );
    },
  });
  try {
    return { data: document.toJS(), lineOf: (path) => lineAt(offsetOf(document, path)) };
  } catch (error) {
    throw refuse(0, `this is not valid YAML (${messageOf(error)}). Write the values out in place of references.`);
  }
}

function offsetOf(document: Document, path: KeyPath): number | undefined {
  let node: unknown = document.contents;
  let offset: number | undefined;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair ? pair.key : node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0];
  }
  return offset;
}
