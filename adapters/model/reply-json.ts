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
