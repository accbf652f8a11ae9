import type { Socket } from "node:net";
import type { ModelConfig } from "../../core/config.ts";
import type { ModelCall, Usage } from "../../core/trace.ts";
import type { Answer } from "./answer.ts";
import type { Protocol } from "./protocol.ts";

/** Who is calling. A recorded call is found by this. */
export type Caller =
  { role: "agent" | "judge"; repeat: number } | { role: "miner" | "proposer"; cycle: string; position: number };

export interface UpstreamRequest {
  protocol: Protocol;
  body: Record<string, unknown>;
  /** Those of the holder's headers that choose a version of the API. */
  headers?: Record<string, string>;
  caller: Caller;
  /** Counts the earlier calls of one pass that had the same key in a recording. A failed call gives its number back. */
  nth: number;
  signal: AbortSignal;
  /**
   * The cap on output tokens that a dollar budget relies on. It travels beside the body because providers spell it
   * differently, and so that a recording replays under any budget.
   */
  outputCap?: number;
}

/** Where calls really go: a provider, a recording, or a provider that is being recorded. */
export interface Upstream {
  /** Upstreams that name the same endpoint share its rate limit. A recording has none. */
  endpoint?: string;
  send(request: UpstreamRequest): Promise<Answer>;
}

/** An upstream's answer to a request that is the holder's own mistake, whatever its status suggests. */
export class TurnedDown extends Response {}

/** What an upstream throws when it is a recording that lacks the call. */
export class UnrecordedCall extends Error {}

export interface Meter {
  /** Whether there is a dollar limit, under which every call needs a cap on its output. */
  limited: boolean;
  /** Sets aside the most that a call can cost. Undefined when the budget cannot cover it. */
  reserve(usd: number): Promise<{ settle(usage: Usage): Promise<void> } | undefined>;
}

export interface Target {
  model: ModelConfig;
  upstream: Upstream;
}

/** What the holder of one token may do. */
export interface Grant extends Target {
  caller: Caller;
  /** With any of these, a request goes to the model that it names. */
  also?: Target[];
  hostedTools?: string[];
  meter: Meter;
  maxCalls: number;
}

/**
 * Why the holder did not get what it asked for.
 * - `provider`: an outage, a rate limit or a cut stream, which no later call of the same request made good
 * - `refused`: the provider rejects the key or the model's name, so retrying cannot help
 * - `unrecorded`: a replay has no such call
 * - `budget`: the meter said no
 * - `call-limit`: the holder's own runaway loop
 */
export interface Fault {
  kind: "provider" | "refused" | "unrecorded" | "budget" | "call-limit";
  message: string;
}

export interface PassRecord {
  calls: ModelCall[];
  usage: Usage;
  fault?: Fault;
  /**
   * How long the oldest call in flight had been waiting on the provider at close; 0 if none. A killed holder hangs up
   * before its pass is closed, so a call that the holder hung up on counts too, until a later call is answered.
   * Time for which the earlier calls were held is added.
   */
  waitingMs: number;
  /** The time for which any call was held: in a queue, on the budget, in a failed try or before a retry. */
  heldMs?: number;
}

export interface Pass {
  token: string;
  /** Aborts when the pass meets a fault after which going on is pointless: any kind but `provider`. */
  signal: AbortSignal;
  /** Revokes the token, ends the calls in flight and settles their spend. */
  close(): Promise<PassRecord>;
}

export interface Gateway {
  port: number;
  /** For `OPENAI_BASE_URL`. */
  baseUrl: string;
  /** Serves a connection that was made to another listener. */
  accept(socket: Socket): void;
  open(grant: Grant): Pass;
  close(): Promise<void>;
}
