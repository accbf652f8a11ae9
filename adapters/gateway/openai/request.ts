import { z } from "zod";
import type { Message } from "../../../core/trace.ts";
import { toMessage, WireMessage } from "./message.ts";

/** Only what the gateway relies on. The rest is the provider's to judge, and passes untouched. */
const Body = z.object({
  messages: z.array(WireMessage).min(1),
  n: z.int().min(1).nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).nullish(),
  tools: z
    .array(z.object({ type: z.string().optional(), function: z.object({ name: z.string() }).optional() }))
    .nullish(),
});

/** Covers the dearest tiling of one image that OpenAI documents. */
const TOKENS_PER_ATTACHMENT = 50_000;
/** Chat templates add text that the request does not hold, such as a default system prompt. */
const TEMPLATE_TOKENS = 256;

export interface ChatRequest {
  /** What goes upstream. */
  body: Record<string, unknown>;
  messages: Message[];
  tools?: string[];
  /** Whether the client itself asked for a stream's usage chunk. */
  wantsUsage: boolean;
  maxInputTokens: number;
  /** The request's own cap on each choice. */
  outputCap?: number;
  choices: number;
}

export function parseRequest(text: string, pinnedModel: string): ChatRequest | { problem: string } {
  let given: Record<string, unknown>;
  try {
    given = JSON.parse(text);
  } catch {
    return { problem: "The request's body is not JSON. Send a chat completion request as a JSON object." };
  }
  const parsed = Body.safeParse(given);
  if (!parsed.success) {
    const issues = parsed.error.issues
      .slice(0, 3)
      .map(({ path, message }) => `${path.join(".") || "body"}: ${message}`);
    return { problem: `This is not a valid chat completion request. ${issues.join("; ")}.` };
  }
  const { messages, n, stream, stream_options, tools } = parsed.data;
  const body: Record<string, unknown> = { ...given, model: pinnedModel };
  // Routers read this as a list of fallbacks, which would undo the pin.
  delete body.models;
  if (stream) body.stream_options = { ...stream_options, include_usage: true };
  return {
    body,
    messages: messages.map(toMessage),
    tools: tools?.map((tool) => tool.function?.name ?? tool.type ?? "unnamed"),
    wantsUsage: stream_options?.include_usage === true,
    maxInputTokens: boundInputTokens(text, messages),
    outputCap: ownCap(given),
    choices: n ?? 1,
  };
}

/** No tokenizer makes more than one token of a byte. An image costs by its pixels, not by the length of its URL. */
function boundInputTokens(text: string, messages: WireMessage[]): number {
  let tokens = Buffer.byteLength(text) + TEMPLATE_TOKENS;
  for (const part of messages.flatMap(({ content }) => (Array.isArray(content) ? content : []))) {
    if (part.type === "image_url") tokens += TOKENS_PER_ATTACHMENT - JSON.stringify(part.image_url ?? "").length;
    else if (part.type === "file") tokens += TOKENS_PER_ATTACHMENT;
  }
  return tokens;
}

/** Some servers read 0 and -1 as "no limit", so only a positive integer is a cap. */
function ownCap(body: Record<string, unknown>): number | undefined {
  const caps = [body.max_tokens, body.max_completion_tokens].filter(
    (cap): cap is number => Number.isSafeInteger(cap) && (cap as number) > 0,
  );
  return caps.length > 0 ? Math.max(...caps) : undefined;
}
