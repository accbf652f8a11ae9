import { z } from "zod";
import type { Answer } from "../answer.ts";
import type { UpstreamRequest } from "../grant.ts";
import { MESSAGES } from "./messages.ts";

/** A script that grades with the judge's model may send any chat completion. Only what fits here is translated. */
const Question = z.strictObject({
  model: z.string(),
  messages: z.array(z.strictObject({ role: z.enum(["system", "user", "assistant"]), content: z.string() })),
  max_tokens: z.int(),
  seed: z.number().optional(),
  temperature: z.number().optional(),
  response_format: z.object({ json_schema: z.object({ schema: z.looseObject({}) }).optional() }).optional(),
});

export const isQuestion = ({ protocol, caller, body }: UpstreamRequest) =>
  protocol.route === "chat/completions" && caller.role !== "agent" && Question.safeParse(body).success;

/** Anthropic's constrained output rejects these. The asker checks the reply against the whole schema anyway. */
const LIMIT = /^((exclusive)?(minimum|maximum)|multipleOf|(min|max)(Length|Items))$/i;

function withoutLimits(schema: unknown): unknown {
  const dropped = (key: string, value: unknown) => key === "$schema" || (LIMIT.test(key) && typeof value === "number");
  return JSON.parse(JSON.stringify(schema, (key, value) => (dropped(key, value) ? undefined : value)));
}

/**
 * Puts one of Ratchet's own questions, a chat completion of plain text, to the Messages API. Anthropic takes chat
 * completions too, but ignores their `response_format`.
 */
export async function askAsMessages(
  request: UpstreamRequest,
  send: (request: UpstreamRequest) => Promise<Answer>,
): Promise<Answer> {
  const { model, messages, temperature, response_format, max_tokens } = Question.parse(request.body);
  const system = messages.filter(({ role }) => role === "system").map(({ content }) => content);
  const schema = response_format?.json_schema && withoutLimits(response_format.json_schema.schema);
  const body = {
    model,
    system: system.join("\n\n") || undefined,
    messages: messages.filter(({ role }) => role !== "system"),
    max_tokens,
    temperature,
    output_config: schema && { format: { type: "json_schema", schema } },
  };
  const response = await send({ ...request, protocol: MESSAGES, body });
  if (!response.ok) return response;
  const { message, finishReason, tokens } = MESSAGES.parse(await response.text());
  return Response.json({
    choices: [{ index: 0, message: { role: "assistant", content: message?.content }, finish_reason: finishReason }],
    usage: tokens && {
      prompt_tokens: tokens.inputTokens,
      completion_tokens: tokens.outputTokens,
      prompt_tokens_details: { cached_tokens: tokens.cachedTokens, cache_write_tokens: tokens.cacheWriteTokens },
      completion_tokens_details: { reasoning_tokens: tokens.reasoningTokens },
    },
  });
}
