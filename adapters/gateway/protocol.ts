import type { Bound, Tokens } from "../../core/price.ts";
import type { Message, ModelCall } from "../../core/trace.ts";
import type { Answer } from "./answer.ts";
import type { Memory } from "./responses/memory.ts";

export type Body = Record<string, unknown>;

/** What the gateway needs to know of a request. */
export interface Asked extends Pick<ModelCall, "kind" | "messages" | "tools">, Pick<Bound, "caches" | "tier"> {
  /** What goes upstream, but for the model's name. */
  body: Body;
  /** Input that the request's bytes do not show, less the bytes that are no text. */
  extraInputTokens: number;
  /** The request's own cap on each choice. */
  outputCap?: number;
  /** 0 when nothing is generated. */
  choices: number;
  /** The types of the tools that the provider would run itself. */
  hosted?: string[];
  /** A field whose cost cannot be known beforehand. */
  unbounded?: string;
  /** Whether the client itself asked for a stream's usage chunk. */
  wantsUsage?: boolean;
  /** Told of the reply before the holder is, so that the next request can refer to it. */
  onReply?(reply: Reply): void;
}

export interface Reply {
  /** What a recording keeps of it. */
  stored: Body;
  /** Undefined when nobody knows what the provider will bill. */
  tokens?: Tokens;
  message?: Message;
  finishReason?: string;
}

export interface StreamEvent {
  /** Ready to send on. */
  text: string;
  usageOnly?: boolean;
}

/** How the gateway's own errors are spelled, as a body and as the last event of a stream. */
export interface ErrorForm {
  body(status: number, code: string, message: string): string;
  event(status: number, code: string, message: string): string;
}

/** One API that the gateway speaks. */
export interface Protocol {
  /** Under `/v1`. */
  route: "chat/completions" | "responses" | "embeddings" | "messages" | "messages/count_tokens";
  errors: ErrorForm;
  /** Reads only what the gateway relies on; the rest is the provider's to judge. Throws a `BadRequest`. */
  read(given: Body, memory: Memory): Asked;
  /** What a recorded call is found by. */
  canonical(body: Body): unknown;
  /** Throws when the text is not a whole reply. */
  parse(text: string): Reply;
  /**
   * Yields a stream's events as they come. The last goes to `onComplete` instead, with the reply that they add up to.
   * Throws when the stream is cut, malformed or reports an error.
   */
  stream?(response: Answer, onComplete: (reply: Reply, lastEvent: string) => void): AsyncGenerator<StreamEvent>;
  /** The response that a provider would have given to `body`, streamed if that asks for it. */
  respond(stored: Body, body: Body): Response;
}
