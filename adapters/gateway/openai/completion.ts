import { z } from "zod";
import { WireMessage } from "./message.ts";

/** Usage that is absent or makes no sense is unknown, which is no reason to throw the answer away. */
export const WireUsage = z
  .object({ prompt_tokens: z.int().min(0), completion_tokens: z.int().min(0) })
  .optional()
  .catch(undefined);

/** A reply without what differs from call to call or from server to server: ids, clocks and timings. */
export const Completion = z.object({
  choices: z
    .array(z.object({ message: WireMessage, finish_reason: z.string().nullish(), logprobs: z.unknown().optional() }))
    .min(1),
  usage: WireUsage,
});
export type Completion = z.infer<typeof Completion>;

/** Throws when the text is not a whole completion. */
export function parseCompletion(text: string): Completion {
  return parseReply(Completion, text);
}

/** Parses a body or a stream's event. Some providers report a failure in one, after a status of 200. */
export function parseReply<T>(schema: z.ZodType<T>, text: string): T {
  let value: { error?: { message?: string } } | null;
  try {
    value = JSON.parse(text);
  } catch {
    throw new Error("the reply is not JSON");
  }
  if (value?.error) throw new Error(value.error.message ?? JSON.stringify(value.error));
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Error("the reply is not a chat completion");
  return parsed.data;
}

/** The response that a provider would have given to `body`, streamed if that asks for it. */
export function completionResponse(completion: Completion, body: Record<string, unknown>): Response {
  const head = { id: "chatcmpl-replay", created: 0, model: body.model };
  const used = completion.usage;
  const usage = used && { ...used, total_tokens: used.prompt_tokens + used.completion_tokens };
  const choices = completion.choices.map((choice, index) => ({ index, ...choice }));
  if (!body.stream) return Response.json({ ...head, object: "chat.completion", choices, usage });

  const chunks: object[] = choices.flatMap(({ index, message, finish_reason, logprobs }) => {
    const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) };
    return [
      { choices: [{ index, delta, logprobs, finish_reason: null }] },
      { choices: [{ index, delta: {}, finish_reason }] },
    ];
  });
  if (usage) chunks.push({ choices: [], usage });
  const events = chunks.map((chunk) => JSON.stringify({ ...head, object: "chat.completion.chunk", ...chunk }));
  return new Response([...events, "[DONE]"].map(eventText).join(""), {
    headers: { "content-type": "text/event-stream" },
  });
}

export function eventText(data: string): string {
  return `data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;
}
