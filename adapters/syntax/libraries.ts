import { parseAllDocuments } from "yaml";
import { parseJavaScript } from "../../core/check/javascript.ts";
import { messageOf } from "../../core/errors.ts";

export interface Fault {
  line: number;
  message: string;
}

export function jsonFault(text: string): Fault | undefined {
  const error = jsonError(text);
  if (!error) return undefined;
  const stated = /at position (\d+)/.exec(error)?.[1];
  const position = stated ? Number(stated) : unexpectedTokenAt(text);
  return {
    line: text.trimEnd().slice(0, position).split("\n").length,
    message: error.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, "").replace(/\s/g, " "),
  };
}

function jsonError(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** V8 gives no position for this error, so look for the shortest beginning of the text that has it. */
function unexpectedTokenAt(text: string): number {
  let [low, high] = [0, text.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (jsonError(text.slice(0, middle + 1))?.startsWith("Unexpected token")) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function jsonLinesFault(text: string): Fault | undefined {
  for (const [i, line] of text.split("\n").entries()) {
    const fault = line.trim() ? jsonFault(line) : undefined;
    if (fault) return { ...fault, line: i + 1 };
  }
  return undefined;
}

export function yamlFault(text: string): Fault | undefined {
  const [error] = parseAllDocuments(text).flatMap((document) => document.errors);
  return error && { line: error.linePos?.[0].line ?? 1, message: error.message.replace(/ at line \d+.*/s, "") };
}

export function javascriptFault(text: string, path: string): Fault | undefined {
  try {
    parseJavaScript(path, text);
    return undefined;
  } catch (error) {
    const line = (error as { loc?: { line: number } }).loc?.line ?? 1;
    return { line, message: messageOf(error).replace(/ \(\d+:\d+\)$/, "") };
  }
}
