export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** 0 when the model has no price. */
  usd: number;
}

export interface Message {
  role: string;
  /** Text parts joined; other parts as a marker such as `[image]`. */
  content: string;
  toolCalls?: { id: string; name: string; arguments: string }[];
  toolCallId?: string;
}

/** One request to a model and what came of it. */
export interface ModelCall {
  messages: Message[];
  /** Names of the tools on offer. */
  tools?: string[];
  reply?: Message;
  finishReason?: string;
  /** Set in place of `reply` when the call failed. */
  error?: { status: number; message: string };
  usage: Usage;
  ms: number;
}

/** What the agent did in one trial. */
export interface Trace {
  input: string;
  calls: ModelCall[];
  output: string;
  stderr: string;
}
