export interface Usage {
  /** All of the input, cached or not. */
  inputTokens: number;
  /** All of the output, reasoning included. */
  outputTokens: number;
  /** The part of the input that was read from the provider's cache. Like the next two, it is left out when 0. */
  cachedTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
  /** 0 when the model has no price. */
  usd: number;
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, usd: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  const sum: Usage = {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    usd: a.usd + b.usd,
  };
  for (const part of ["cachedTokens", "cacheWriteTokens", "reasoningTokens"] as const) {
    if (a[part] || b[part]) sum[part] = (a[part] ?? 0) + (b[part] ?? 0);
  }
  return sum;
}

export interface Message {
  role: string;
  /** Text parts joined; other parts as a marker such as `[image]`. */
  content: string;
  /** What the provider shows of the model's thinking. */
  reasoning?: string;
  toolCalls?: { id: string; name: string; arguments: string }[];
  toolCallId?: string;
}

/** One request to a model and what came of it. */
export interface ModelCall {
  /** The model that the call went to. */
  model?: string;
  /** Left out for a conversation. The messages of an embedding call are the texts to embed. */
  kind?: "embedding";
  messages: Message[];
  /** Names of the tools on offer. */
  tools?: string[];
  reply?: Message;
  /** `stop`, `length`, `tool_calls` or `content_filter` in every API; a rarer reason keeps the provider's word. */
  finishReason?: string;
  /** Set in place of `reply` when the call failed. */
  error?: { status: number; message: string };
  usage: Usage;
  ms: number;
}

/** What the agent did in one trial. */
export interface Trace {
  /** Set when `gc` has emptied it: the day, and the digest of what it was. */
  pruned?: { on: string; digest: string };
  input: string;
  calls: ModelCall[];
  output: string;
  stderr: string;
  /** What the user and the harness said to each other, in a case with `turns` or a driver. */
  conversation?: Message[];
}
