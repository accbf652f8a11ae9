import { z } from "zod";
import type { Answer } from "../answer.ts";
import type { StreamEvent } from "../protocol.ts";
import { parseReply } from "../reply.ts";
import { eventsOf, eventText } from "../sse.ts";
import { type Completion, WireTier, WireUsage } from "./completion.ts";

const ToolCallDelta = z.looseObject({
  index: z.int().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.string().nullish() }).nullish(),
});

const ChoiceDelta = z.object({
  index: z.int().default(0),
  delta: z.looseObject({ tool_calls: z.array(ToolCallDelta).nullish() }).nullish(),
  logprobs: z.object({ content: z.array(z.unknown()).nullish() }).nullish(),
  finish_reason: z.string().nullish(),
});

const Chunk = z.object({ choices: z.array(ChoiceDelta).nullish(), usage: WireUsage, service_tier: WireTier });

interface Draft {
  /** `content`, `refusal`, and whatever a provider calls its reasoning. */
  texts: Map<string, string>;
  toolCalls: Map<number | string, { id: string; type: "function"; function: { name: string; arguments: string } }>;
  logprobs: unknown[];
  finishReason?: string;
}

/**
 * Yields a stream's events as they come, all but its end mark, and hands `onComplete` the reply that they add up to.
 * Throws when the stream is cut, malformed or reports an error.
 */
export async function* readChunks(
  response: Answer,
  onComplete: (completion: Completion) => void,
): AsyncGenerator<StreamEvent> {
  const drafts = new Map<number, Draft>();
  let usage: Completion["usage"];
  let tier: Completion["service_tier"];
  let ended = false;
  for await (const { data } of eventsOf(response)) {
    ended = data.trim() === "[DONE]";
    if (ended) break;
    const chunk = parseReply(Chunk, data, eventText(data));
    tier = chunk.service_tier ?? tier;
    usage = chunk.usage ?? usage;
    for (const choice of chunk.choices ?? []) {
      const draft = drafts.get(choice.index) ?? { texts: new Map(), toolCalls: new Map(), logprobs: [] };
      drafts.set(choice.index, draft);
      extend(draft, choice);
    }
    yield { text: eventText(data), usageOnly: chunk.usage !== undefined && !chunk.choices?.length };
  }
  const choices = [...drafts].sort(([a], [b]) => a - b).map(([, draft]) => choiceOf(draft));
  // Some servers send no end mark, and some no finish reason. One of the two shows that nothing is missing.
  if (choices.length === 0 || !(ended || choices.every((choice) => choice.finish_reason))) {
    throw new Error("the stream ended before the reply did");
  }
  onComplete({ choices, usage, service_tier: tier });
}

function extend(draft: Draft, { delta, logprobs, finish_reason }: z.infer<typeof ChoiceDelta>): void {
  for (const [field, piece] of Object.entries(delta ?? {})) {
    if (field !== "role" && typeof piece === "string") draft.texts.set(field, (draft.texts.get(field) ?? "") + piece);
  }
  for (const piece of delta?.tool_calls ?? []) {
    // Servers that send each call whole may leave its index out.
    const key = piece.index ?? (piece.id || draft.toolCalls.size);
    const call = draft.toolCalls.get(key) ?? { id: "", type: "function", function: { name: "", arguments: "" } };
    draft.toolCalls.set(key, call);
    call.id ||= piece.id ?? "";
    call.function.name ||= piece.function?.name ?? "";
    call.function.arguments += piece.function?.arguments ?? "";
  }
  draft.logprobs.push(...(logprobs?.content ?? []));
  draft.finishReason = finish_reason || draft.finishReason;
}

function choiceOf({ texts, toolCalls, logprobs, finishReason }: Draft): Completion["choices"][number] {
  const tool_calls = toolCalls.size > 0 ? [...toolCalls.values()] : undefined;
  return {
    message: { role: "assistant", content: null, ...Object.fromEntries(texts), tool_calls },
    finish_reason: finishReason,
    logprobs: logprobs.length > 0 ? { content: logprobs } : undefined,
  };
}
