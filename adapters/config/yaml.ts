import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { InputError, messageOf } from "../../core/errors.ts";
import { withUnixLineEndings } from "../text/decode.ts";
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
  MULTIPLE_DOCS: "Remove the --- line.",
  BAD_DQ_ESCAPE: "Use single quotes around text with backslashes.",
};

export function parseYaml(source: string, file: string): YamlFile {
  const lineCounter = new LineCounter();
  const text = withUnixLineEndings(source);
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
  const pasted = /^ *[\u00a0\u200b]|:\u00a0|(?:: +|- +|\[|, )[“”‘’](?=.*[“”‘’][\]}]* *(?:#.*)?$)/mu.exec(text);
  if (pasted && isStructure(document, pasted.index + pasted[0].length - 1)) {
    throw refuse(
      pasted.index,
      "this line has curly quotes or no-break spaces, as text pasted from a document does. Retype them as plain quotes and spaces.",
    );
  }
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === "number" || typeof node.value === "boolean") node.value = node.source;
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

/** False for a character in a comment or in the middle of a value, where anything may stand. */
function isStructure(document: Document, offset: number): boolean {
  let found = false;
  visit(document, {
    Scalar(_key, { type, range, source }) {
      if (type !== "PLAIN" || !range) return;
      found ||= range[0] === offset || (range[0] < offset && offset < range[1] && /^\w+:\u00a0/.test(source ?? ""));
    },
  });
  return found;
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
