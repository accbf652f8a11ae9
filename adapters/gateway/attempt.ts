import type { Message } from "../../core/trace.ts";
import { type Fault, UnrecordedCall, type Upstream, type UpstreamRequest } from "./grant.ts";
import { type Completion, parseCompletion } from "./openai/completion.ts";
import { readError } from "./openai/error.ts";
import { toMessage } from "./openai/message.ts";
import { END_OF_STREAM, isStream, readStream } from "./openai/stream.ts";
import type { Outlet } from "./outlet.ts";
import { connectionProblem, neverConnected } from "./patient-fetch.ts";

export interface Tokens {
  inputTokens: number;
  outputTokens: number;
}

/** What came of sending a request upstream once. */
export interface Attempt {
  /** Undefined when nobody knows what the provider will bill. */
  tokens?: Tokens;
  reply?: Message;
  finishReason?: string;
  error?: { status: number; message: string };
  /** Whose doing the error is, unless it is the holder's. */
  fault?: Fault;
  /** The holder hung up, or the pass was closed. */
  abandoned?: boolean;
  retryAfterMs?: number;
  /** Ends the reply. It is left to the caller, so that the holder never acts on a call that is not yet settled. */
  finish(): void;
}

export const NO_TOKENS: Tokens = { inputTokens: 0, outputTokens: 0 };

/** Sends the request, and relays a stream's events as they come. Never throws. */
export async function attempt(
  upstream: Upstream,
  request: UpstreamRequest,
  outlet: Outlet,
  wantsUsage: boolean,
): Promise<Attempt> {
  try {
    const response = await upstream.chat(request);
    if (!response.ok) return await rejection(response, outlet);
    if (!isStream(response)) {
      const text = await response.text();
      return { ...answerOf(parseCompletion(text)), finish: () => outlet.end(response, text) };
    }
    const result: Attempt = { finish: () => outlet.end(response, END_OF_STREAM) };
    for await (const event of readStream(response, (completion) => Object.assign(result, answerOf(completion)))) {
      if (wantsUsage || !event.usageOnly) outlet.write(response, event.text);
    }
    return result;
  } catch (error) {
    if (error instanceof UnrecordedCall) return faulted(outlet, 404, { kind: "unrecorded", message: error.message });
    if (request.signal.aborted) return abandoned(outlet);
    const message = `The call to the model's provider failed: ${connectionProblem(error)}.`;
    const tokens = neverConnected(error) ? NO_TOKENS : undefined;
    return { ...faulted(outlet, 502, { kind: "provider", message }), tokens };
  }
}

export function faulted(outlet: Outlet, status: number, fault: Fault): Attempt {
  const { kind, message } = fault;
  return { tokens: NO_TOKENS, error: { status, message }, fault, finish: () => outlet.fail(status, kind, message) };
}

export function abandoned(outlet: Outlet): Attempt {
  const error = { status: 499, message: "The call was ended before the model had answered." };
  return { error, abandoned: true, finish: () => outlet.fail(error.status, "abandoned", error.message) };
}

function answerOf({ choices: [first], usage }: Completion): Omit<Attempt, "finish"> {
  return {
    tokens: usage && { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens },
    reply: first && toMessage(first.message),
    finishReason: first?.finish_reason ?? undefined,
  };
}

async function rejection(response: Response, outlet: Outlet): Promise<Attempt> {
  const { status, headers } = response;
  const text = await response.text();
  const { blame, message } = readError(status, text);
  const said = `HTTP ${status}, ${message}`;
  const faults: Record<typeof blame, Fault | undefined> = {
    request: undefined,
    provider: { kind: "provider", message: `The model's provider failed (${said}).` },
    refused: {
      kind: "refused",
      message: `The model's provider refused the call (${said}). Check the API key and its quota, and the model's name and baseUrl in the config.`,
    },
  };
  return {
    tokens: NO_TOKENS,
    error: { status, message },
    fault: faults[blame],
    retryAfterMs: retryAfterMs(headers),
    finish: () => outlet.end(response, text),
  };
}

function retryAfterMs(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  return Number(headers.get("retry-after-ms")) || Number(after) * 1000 || Date.parse(after) - Date.now() || undefined;
}
