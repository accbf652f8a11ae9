import { z } from "zod";
import type { Answer } from "../answer.ts";
import type { Body, Reply, StreamEvent } from "../protocol.ts";
import { parseReply } from "../reply.ts";
import { eventStream, eventsOf, eventText, typedEvent } from "../sse.ts";
import { Block } from "./blocks.ts";
import { replyOf, WireMessage } from "./message.ts";

const Fields = z.looseObject({});
const Event = z.object({
  type: z.string().optional(),
  index: z.int().default(0),
  message: z.looseObject({ usage: Fields.nullish() }).optional(),
  content_block: Block.optional(),
  delta: Fields.optional(),
  usage: Fields.nullish(),
});

/** The fields of a block that arrive in pieces, by the type of their delta. */
const PIECES = { text_delta: "text", thinking_delta: "thinking", signature_delta: "signature" };

function extend(block: Block, { type, citation, ...fields }: Body): void {
  if (type === "citations_delta") block.citations = [...((block.citations as unknown[] | null) ?? []), citation];
  for (const [field, piece] of Object.entries(fields)) {
    if (typeof piece === "string") block[field] = `${block[field] ?? ""}${piece}`;
  }
}

function finished({ partial_json, ...block }: Block): Block {
  if (!partial_json) return block;
  try {
    return { ...block, input: JSON.parse(String(partial_json)) };
  } catch {
    // The output cap cut the call short.
    return { ...block, input: partial_json };
  }
}

export async function* readEvents(
  response: Answer,
  onComplete: (reply: Reply, lastEvent: string) => void,
): AsyncGenerator<StreamEvent> {
  const blocks = new Map<number, Block>();
  const [head, usage]: [Body, Body] = [{}, {}];
  for await (const { event: name, data } of eventsOf(response)) {
    const text = eventText(data, name);
    const event = parseReply(Event, data, text);
    const block = blocks.get(event.index);
    if (event.type === "message_stop") {
      const content = [...blocks.values()].map(finished);
      return onComplete(replyOf(WireMessage.parse({ ...head, content, usage })), text);
    }
    if (event.content_block) blocks.set(event.index, event.content_block);
    if (event.type === "content_block_delta" && block) extend(block, event.delta ?? {});
    Object.assign(head, event.message, event.type === "message_delta" && event.delta);
    // Counts are running totals, and one that does not apply is null.
    for (const [field, value] of Object.entries(event.message?.usage ?? event.usage ?? {})) {
      usage[field] = value ?? usage[field] ?? null;
    }
    yield { text };
  }
  throw new Error("the stream ended before the reply did");
}

function blockEvents(block: Block, index: number) {
  const start = { ...block };
  const deltas: Body[] = [];
  for (const [type, field] of Object.entries(PIECES)) {
    if (typeof block[field] !== "string") continue;
    start[field] = "";
    deltas.push({ type, [field]: block[field] });
  }
  if (block.input !== undefined) {
    start.input = {};
    const partial_json = typeof block.input === "string" ? block.input : JSON.stringify(block.input);
    deltas.push({ type: "input_json_delta", partial_json });
  }
  return [
    { type: "content_block_start", index, content_block: start },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

export function streamOf(message: WireMessage): Response {
  const { content, stop_reason, stop_sequence, stop_details, usage = { input_tokens: 0, output_tokens: 0 } } = message;
  const events = [
    { type: "message_start", message: { ...message, content: [], stop_reason: null, stop_sequence: null, usage } },
    ...content.flatMap(blockEvents),
    { type: "message_delta", delta: { stop_reason, stop_sequence, stop_details }, usage },
    { type: "message_stop" },
  ];
  return eventStream(events.map(typedEvent));
}
