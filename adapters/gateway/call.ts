import { setTimeout as sleep } from "node:timers/promises";
import type { ModelConfig } from "../../core/config.ts";
import type { Usage } from "../../core/trace.ts";
import { type Attempt, abandoned, attempt, faulted, NO_TOKENS, type Tokens } from "./attempt.ts";
import type { Grant } from "./grant.ts";
import type { ChatRequest } from "./openai/request.ts";
import type { Outlet } from "./outlet.ts";

export interface RetryPolicy {
  /** The pause before each retry. */
  backoffMs: number[];
  /** The longest pause that a provider's `Retry-After` can ask for. */
  maxRetryAfterMs: number;
}

export interface Call {
  request: ChatRequest;
  nth: number;
  outlet: Outlet;
  signal: AbortSignal;
  onSpend(usage: Usage): void;
}

/** Tries until the provider answers or retrying is pointless. Throws only when the meter does. */
export async function makeCall(grant: Grant, call: Call, retry: RetryPolicy): Promise<Attempt> {
  let last = await meteredAttempt(grant, call);
  for (const backoffMs of retry.backoffMs) {
    if (last.fault?.kind !== "provider" || call.outlet.started()) break;
    const pause = Math.max(backoffMs, Math.min(last.retryAfterMs ?? 0, retry.maxRetryAfterMs));
    await sleep(pause, undefined, { signal: call.signal }).catch(() => {});
    const next = call.signal.aborted ? abandoned(call.outlet) : await meteredAttempt(grant, call);
    // A holder that gave up during an outage was still let down by the provider.
    if (next.abandoned && !call.outlet.started()) return { ...next, fault: last.fault };
    last = next;
  }
  return last;
}

/** Each attempt has a reservation of its own, because a provider may bill one that was cut. */
async function meteredAttempt({ caller, model, meter, upstream }: Grant, call: Call): Promise<Attempt> {
  const { request, nth, outlet, signal } = call;
  const cap = request.outputCap ?? model.maxOutputTokens;
  const most = costOf(model, { inputTokens: request.maxInputTokens, outputTokens: cap * request.choices });
  const reservation = await meter.reserve(most);
  if (!reservation) {
    const message = `The budget cannot cover another call to ${model.name}, which could cost up to $${most.toFixed(4)}. Raise the budget in the config, or lower the cap on output tokens.`;
    return faulted(outlet, 402, { kind: "budget", message });
  }
  const sent = { body: request.body, caller, nth, signal, outputCap: meter.limited ? cap : undefined };
  const result = signal.aborted
    ? { ...abandoned(outlet), tokens: NO_TOKENS }
    : await attempt(upstream, sent, outlet, request.wantsUsage);
  const usage = result.tokens ? { ...result.tokens, usd: costOf(model, result.tokens) } : { ...NO_TOKENS, usd: most };
  call.onSpend(usage);
  await reservation.settle(usage);
  return result;
}

function costOf({ price }: ModelConfig, { inputTokens, outputTokens }: Tokens): number {
  return price ? (inputTokens * price.input + outputTokens * price.output) / 1e6 : 0;
}
