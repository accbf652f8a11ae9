import { messageOf } from "../../core/errors.ts";

/** Finds the JSON in a model's reply, which may have put it after its thinking, in a code fence or amid prose. */
export function jsonIn(reply: string): { json: unknown } | { complaint: string } {
  const text = reply.replace(/^\s*<think>.*?<\/think>/s, "");
  const fenced = [...text.matchAll(/```\w*[ \t]*\r?\n(.*?)\n[ \t]*```/gs)].map((match) => match[1] ?? "");
  const braced = text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1);
  let reason = "it is empty";
  for (const candidate of [text, ...fenced.reverse(), braced].filter((candidate) => candidate.trim())) {
    try {
      return { json: JSON.parse(candidate) };
    } catch (error) {
      reason = messageOf(error);
    }
  }
  return { complaint: `The reply is not valid JSON: ${reason}.` };
}

/** The ways to close a JSON object that was cut off, after one of its fields or an item of one, the longest first. */
export function wholeParts(reply: string): string[] {
  const text = reply.slice(Math.max(0, reply.indexOf("{")));
  const parts: string[] = [];
  let closing = "";
  for (const { 0: piece, index } of text.matchAll(/"(?:[^"\\]|\\.)*"?|[{}[\],]/gs)) {
    if (piece === "{" || piece === "[") closing = (piece === "{" ? "}" : "]") + closing;
    else if (piece === "}" || piece === "]") closing = closing.slice(1);
    else if (piece === "," && (closing === "}" || closing === "]}")) parts.unshift(text.slice(0, index) + closing);
  }
  return parts;
}
