import type { AssistantStep } from "../../../core/traces/steps.ts";
import type { JsonObject } from "../format.ts";
import { textOf, textOfPart, textOfResult } from "./content.ts";
import { withoutInjected } from "./injected.ts";
import { addItem } from "./items.ts";
import type { Transcript } from "./transcript.ts";
import { finishReasonOf, usageOf } from "./usage.ts";
import { decoded, flagOf, idOf, isObject, joined, listOf, numberOf, objectOf, stringOf } from "./values.ts";

const partsOf = (content: unknown): unknown[] => (Array.isArray(content) ? content : [content]);
const typeOf = (part: unknown) => stringOf(objectOf(part).type) ?? "";

const LANGCHAIN_TYPE = /^(?:human|ai|system|tool)$/;

/** In lower case. LangChain's messages have a `type` in its place. */
export function roleOf({ role, type }: JsonObject): string | undefined {
  if (typeof role === "string") return role.trim().toLowerCase();
  return typeof type === "string" && LANGCHAIN_TYPE.test(type) ? type : undefined;
}

/** A database's column holds them as JSON text. */
function callsOf({ tool_calls, toolCalls }: JsonObject): unknown[] {
  const calls = decoded(tool_calls ?? toolCalls);
  return isObject(calls) ? [calls] : listOf(calls);
}

function failedOf({ is_error, isError, error, status }: JsonObject): boolean | undefined {
  return flagOf(is_error ?? isError ?? error) ?? (error || status === "error" ? true : undefined);
}

/** A `tool_result` block, or the block with a server tool's result, whose failure shows in the type of its content. */
function addResultBlock(transcript: Transcript, block: JsonObject): void {
  const { content } = block;
  const broke = block.type !== "tool_result" && (typeOf(content).endsWith("_error") || objectOf(content).return_code);
  transcript.answer({
    id: idOf(block.tool_use_id),
    text: textOfResult(content),
    failed: broke ? true : failedOf(block),
  });
}

/** Adds text, thinking and calls to a reply. */
export function addContent(transcript: Transcript, reply: AssistantStep, content: unknown): void {
  for (const part of partsOf(content)) {
    const type = typeOf(part);
    const block = objectOf(part);
    if (type.endsWith("tool_use")) transcript.call(block.name, idOf(block.id), block.input);
    else if (type.endsWith("tool_result")) addResultBlock(transcript, block);
    else if (type.endsWith("thinking") || type === "reasoning") {
      const reasoning = textOf(block.thinking ?? block.reasoning ?? block.text ?? block.summary);
      if (reasoning) reply.reasoning = joined(reply.reasoning, reasoning);
    } else reply.text = joined(reply.text, textOfPart(part));
  }
}

function addReply(transcript: Transcript, message: JsonObject): void {
  const { content, function_call } = message;
  // In the Responses API, the text of a reply is an item that follows its thinking and its searches.
  const begun = message.type === "message" && transcript.open?.text === "" ? transcript.open : undefined;
  const reply = begun ?? transcript.reply("");
  if (typeof content === "string") reply.text = content;
  else if (content) addContent(transcript, reply, content);
  reply.text ||= stringOf(message.refusal) ?? stringOf(objectOf(message.audio).transcript) ?? "";
  const reasoning = stringOf(message.reasoning_content) ?? stringOf(message.reasoning);
  if (reasoning) reply.reasoning ??= reasoning;
  if (message.model) reply.model = stringOf(message.model);
  if (message.usage) reply.usage = usageOf(message.usage, numberOf(message.cost));
  const reason = finishReasonOf(message.finish_reason ?? message.stop_reason);
  if (reason) reply.finishReason = reason;

  // LangChain lists a call both as a block and in `tool_calls`.
  if (Array.isArray(content) && content.some((part) => typeOf(part) === "tool_use")) return;
  const calls = callsOf(message);
  for (const call of calls) {
    if (!isObject(call)) continue;
    const inner = call.function ?? call.custom;
    const called = isObject(inner) ? inner : call;
    const given = called.arguments ?? called.input ?? called.args;
    transcript.call(called.name ?? inner, idOf(call.id), given);
  }
  if (calls.length === 0 && isObject(function_call)) {
    transcript.call(function_call.name, undefined, function_call.arguments);
  }
}

/** Adds what came in the user's name: results of calls, injected text, and the rest as one step of `kind`. */
export function addTurn(transcript: Transcript, content: unknown, kind: "user" | "system" = "user"): void {
  let said = "";
  let answered = false;
  const before = transcript.steps.length;
  for (const part of partsOf(content)) {
    if (typeOf(part).endsWith("tool_result")) {
      addResultBlock(transcript, objectOf(part));
      answered = true;
    } else said = joined(said, withoutInjected(transcript, textOfPart(part)));
  }
  if (said || (!answered && transcript.steps.length === before)) transcript.say(kind, said);
}

/** Adds an OpenAI chat message, an Anthropic message or an item of the Responses API. */
export function addMessage(transcript: Transcript, message: unknown): void {
  if (!isObject(message)) return;
  const { content } = message;
  const role = roleOf(message);
  if (role === "assistant" || role === "ai" || role === "model") addReply(transcript, message);
  else if (role === "user" || role === "human") addTurn(transcript, content);
  else if (role === "system" || role === "developer") transcript.say("system", textOf(content));
  else if (role === "tool" || role === "function" || role === "ipython") {
    if (typeOf(listOf(content)[0]) === "tool_result") addTurn(transcript, content, "system");
    else {
      const id = idOf(message.tool_call_id ?? message.toolCallId ?? message.id);
      transcript.answer({ id, name: stringOf(message.name), text: textOfResult(content), failed: failedOf(message) });
    }
  } else if (callsOf(message).length > 0) addReply(transcript, message);
  else if (role !== undefined) transcript.say("system", `[${role}] ${textOf(content)}`);
  else if (typeof message.type === "string") addItem(transcript, message, message.type);
}
