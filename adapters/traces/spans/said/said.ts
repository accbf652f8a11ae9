import type { JsonObject } from "../../format.ts";
import { textOf } from "../../logs/content.ts";
import { addMessage } from "../../logs/messages.ts";
import { createTranscript, type Transcript } from "../../logs/transcript.ts";
import { isObject, jsonText, listOf, objectOf, stringOf } from "../../logs/values.ts";
import { parsed, unwrapped } from "../fields.ts";
import type { Said } from "../span.ts";
import { blockOf } from "./blocks.ts";
import { asMessage, chatMessage, knownRole } from "./message.ts";

export type Role = "system" | "user" | "assistant";

const DEEPEST = 8;
const ITEM = /^reasoning$|_call$|_call_output$/;
/** Where requests, responses and the arguments of a run keep what was said. The first with something in it counts. */
const HOLDERS = {
  system: ["parts", "content"],
  user: "messages contents input prompt prompts new_message message task question query args".split(" "),
  assistant: "generations messages output message content text answer response result completion raw".split(" "),
};

function addMessageOf(into: Transcript, fields: JsonObject, role: string): void {
  // Langfuse lists the tools on offer as messages.
  if (role === "tool" && !fields.tool_call_id && objectOf(fields.content).type === "function") return;
  if (knownRole(role)) addMessage(into, chatMessage(fields, role));
  // Some give a result the role of its tool's name.
  else into.answer({ id: stringOf(fields.tool_call_id), name: role, text: textOf(chatMessage(fields, role).content) });
}

/** A request or a response, around its messages. */
function addHeld(into: Transcript, value: JsonObject, role: Role, depth: number): void {
  const { steps } = into;
  if (role === "user") {
    const config = objectOf(value.config);
    const system = value.system ?? value.instructions ?? value.system_instruction ?? value.systemInstruction;
    add(into, system ?? config.system_instruction ?? config.systemInstruction, "system", depth + 1);
  }
  const before = steps.length;
  // Of several samples, an agent goes on with the first.
  const sample = listOf(value.choices ?? value.candidates)[0] ?? listOf(listOf(value.generations)[0])[0];
  if (sample) add(into, sample, role, depth + 1);
  for (const key of HOLDERS[role]) {
    if (steps.length === before && value[key]) add(into, value[key], role, depth + 1);
  }
  const reply = steps[before];
  if (reply?.kind !== "assistant") return;
  const reason = value.finish_reason ?? value.finishReason ?? value.stopReason;
  reply.finishReason ??= stringOf(
    reason ?? objectOf(value.generation_info).finish_reason ?? objectOf(value.incomplete_details).reason,
  );
}

function addObject(into: Transcript, value: JsonObject, role: Role, depth: number): void {
  const message = asMessage(value);
  if (message) addMessageOf(into, message.fields, message.role);
  else if (typeof value.type === "string" && value.type !== "tool_call" && ITEM.test(value.type))
    addMessage(into, value);
  else if (value.tool_calls || value.parts) addMessageOf(into, value, role);
  else addHeld(into, value, role, depth);
}

function add(into: Transcript, value: unknown, role: Role, depth: number): void {
  if (depth > DEEPEST || !value) return;
  if (typeof value === "string") addMessage(into, { role, content: value });
  else if (isObject(value)) addObject(into, value, role, depth);
  else if (Array.isArray(value)) {
    const [first] = value;
    const paired = value.length === 2 ? knownRole(first) : undefined;
    const isItem = (part: unknown) => objectOf(part).type === "reasoning" || objectOf(part).call_id;
    if (paired) addMessageOf(into, { content: value[1] }, paired);
    else if (blockOf(first) && !first.message && !first.role && !value.every(isItem) && !value.some(hasRole)) {
      addMessageOf(into, { content: value }, role);
    } else for (const each of value) add(into, each, role, depth + 1);
  }
}

const hasRole = (value: unknown) => objectOf(value).role;

/** What a request, a response or a list of messages says, in any framework's shape. Bare text is said by `role`. */
export function saidIn(value: unknown, role: Role): Said[] | undefined {
  if (value === undefined || value === null) return undefined;
  const into = createTranscript();
  const said: Said[] = into.steps;
  into.answer = (result) => {
    into.open = undefined;
    said.push({ kind: "result", ...result });
    return undefined;
  };
  add(into, parsed(value), role, 0);
  return said.length > 0 ? said : undefined;
}

/** For text that a model got or gave, which is kept as it is even when it is JSON. */
function saidText(value: unknown, role: Role): Said[] | undefined {
  const text = value === null ? "" : jsonText(unwrapped(value));
  return text === "" || text === "{}" || text === "[]" || text === "null" ? undefined : [{ kind: role, text }];
}

const RESPONSE = ["role", "choices", "candidates", "generations", "tool_calls", "lc", "usage", "additional_kwargs"];

/** A model's output is a response, a message or parts. Other JSON is a structured answer, whatever its keys. */
export function replyIn(value: unknown): Said[] | undefined {
  const given = parsed(value);
  if (isObject(given) && !RESPONSE.some((key) => key in given) && !asMessage(given)) {
    const holds = [given.output, given.message, given.messages, given.content].some((each) => each instanceof Object);
    if (!holds && Object.keys(given).length > 1) return saidText(value, "assistant");
  }
  if (listOf(given).some((each) => typeof each !== "object")) return saidText(value, "assistant");
  return saidIn(given, "assistant") ?? saidText(value, "assistant");
}

export const promptIn = (value: unknown) => saidIn(value, "user") ?? saidText(value, "user");

/** The end of what a run was given or gave back. The rest is history, which its model calls hold. */
export function lastSaid(value: unknown, role: "user" | "assistant"): Said[] | undefined {
  const given = parsed(value);
  // A traced function with one argument, whatever its name.
  const values = Object.values(objectOf(given));
  const only = values.length === 1 ? stringOf(values[0]) : undefined;
  const said = saidIn(given, role) ?? saidText(only, role);
  const last = said?.findLast(({ kind }) => kind === role);
  return last && [last];
}
