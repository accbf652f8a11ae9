// Where an agent builds its request, and edits that add to it. A small model can write the words, and not the code.
import { isEditable } from "../../check/editable.ts";
import type { Edit } from "../../patch/edits.ts";
import { textOf } from "../../tree.ts";
import type { Harness } from "../look.ts";

export interface Example {
  input: string;
  reply: string;
}

/** The message that holds the case's input, as JavaScript, TypeScript or Python writes it in a list. */
export interface UserTurn {
  file: string;
  /** From its opening brace to the end of its content. */
  head: string;
  content: string;
  /** The quote around its keys, if they have one. */
  quote: string;
  /** What stands between two messages of the list, after the comma. */
  gap: string;
}

const CODE = /\.([cm]?[jt]s|py)$/;
const OPENING = /(?<=[,[]\s{0,200})\{\s*(["']?)role\1\s*:\s*(["'])user\2\s*,\s*\1content\1\s*:\s*/g;
const PIECE = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|./gs;
const PLAIN_STRING = /^"(?:[^"\\]|\\.)*"$|^'(?:[^'\\]|\\.)*'$/;
const BRACKETS = /[([][^()[\]]*[)\]]/;
const PROSE = /\.(md|mdx|txt|rst|prompt)$/i;

const editableTexts = ({ tree, editable }: Harness, kind: RegExp) =>
  [...tree].flatMap(([file, content]) => {
    const text = kind.test(file) && isEditable(file, editable) ? textOf(content) : undefined;
    return text === undefined ? [] : [{ file, text }];
  });

/** The expression that `code` begins with. It ends at the first comma or closing bracket that is not its own. */
function expressionIn(code: string): string | undefined {
  let depth = 0;
  for (const { 0: piece, index } of code.matchAll(PIECE)) {
    if (depth === 0 && ",)]}".includes(piece)) return code.slice(0, index).trimEnd();
    if ("([{".includes(piece)) depth++;
    if (")]}".includes(piece)) depth--;
  }
  return undefined;
}

/** Undefined unless there is exactly one. A message whose content is a plain string is an example, and not the input. */
export function userTurnIn(harness: Harness): UserTurn | undefined {
  const turns = editableTexts(harness, CODE).flatMap(({ file, text }) =>
    [...text.matchAll(OPENING)].flatMap(({ 0: opening, 1: quote = "", index }) => {
      const content = expressionIn(text.slice(index + opening.length));
      const gap = /\n[ \t]*$/.exec(text.slice(Math.max(0, index - 200), index))?.[0] ?? " ";
      return content && !PLAIN_STRING.test(content) ? [{ file, head: opening + content, content, quote, gap }] : [];
    }),
  );
  return turns.length === 1 ? turns[0] : undefined;
}

/** JSON's strings are strings of JavaScript and Python too, so a model's text stays text. */
const literal = (text: string) => JSON.stringify(text);

export function asEarlierTurns({ file, head, quote, gap }: UserTurn, examples: Example[]): Edit {
  const pad = quote ? "" : " ";
  const message = (role: string, text: string) =>
    `{${pad}${quote}role${quote}: "${role}", ${quote}content${quote}: ${literal(text)}${pad}},${gap}`;
  const turns = examples.map(({ input, reply }) => message("user", input) + message("assistant", reply));
  return { action: "replace", file, find: head, text: turns.join("") + head };
}

export function afterTheInput({ file, head, content }: UserTurn, text: string): Edit {
  let bare = content.replace(PIECE, (piece) => (piece.length > 1 ? "" : piece));
  while (BRACKETS.test(bare)) bare = bare.replace(BRACKETS, "");
  const bindsTightly = /^[\w$.]*$/.test(bare);
  const joined = `${bindsTightly ? content : `(${content})`} + ${literal(`\n\n${text}`)}`;
  return { action: "replace", file, find: head, text: head.slice(0, -content.length) + joined };
}

/** The text file that gives most of a system prompt's lines. */
export function promptFileIn(harness: Harness, system: string): string | undefined {
  const lines = new Set(system.split("\n").map((line) => line.trim()));
  const given = (text: string) => text.split("\n").filter((line) => line.includes(" ") && lines.has(line.trim()));
  const [best] = editableTexts(harness, PROSE)
    .map(({ file, text }) => ({ file, length: given(text).join("").length }))
    .sort((a, b) => b.length - a.length);
  return best?.length ? best.file : undefined;
}
