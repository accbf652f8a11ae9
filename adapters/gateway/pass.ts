import { messageOf } from "../../core/errors.ts";
import type { ModelCall, Usage } from "../../core/trace.ts";
import { type Attempt, faulted } from "./attempt.ts";
import { makeCall, type RetryPolicy } from "./call.ts";
import { createNumbering, requestHash } from "./call-key.ts";
import type { Fault, Grant, PassRecord } from "./grant.ts";
import type { ChatRequest } from "./openai/request.ts";
import type { Outlet } from "./outlet.ts";

/** A request that the gateway itself turns away. It counts, and shows in the trace. */
export interface BadRequest {
  status: number;
  problem: string;
}

export interface OpenPass {
  grant: Grant;
  signal: AbortSignal;
  serve(request: ChatRequest | BadRequest, outlet: Outlet): void;
  close(): Promise<PassRecord>;
}

const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, usd: 0 };

/** Keeps the account of one token: its calls, its spend and its faults. */
export function openPass(grant: Grant, retry: RetryPolicy): OpenPass {
  const calls: ModelCall[] = [];
  const inFlight = new Map<Promise<void>, { since: number; stop: AbortController }>();
  /** By request, because only an answer to the same request makes an outage good. */
  const outages = new Map<string, Fault>();
  const takeNumber = createNumbering(grant.caller);
  const pointless = new AbortController();
  let fatal: Fault | undefined;
  let abandonedMs = 0;
  let record: Promise<PassRecord> | undefined;

  function halt(fault: Fault): void {
    fatal ??= fault;
    pointless.abort(new Error(fatal.message));
  }

  async function relay(request: ChatRequest, outlet: Outlet, signal: AbortSignal, since: number): Promise<void> {
    const { messages, tools } = request;
    const call: ModelCall = { messages, ...(tools && { tools }), usage: NO_USAGE, ms: 0 };
    calls.push(call);
    const hash = requestHash(request.body);
    const { nth, giveBack } = takeNumber(hash);
    const onSpend = (usage: Usage) => {
      call.usage = addUsage(call.usage, usage);
    };
    const result: Attempt = await makeCall(grant, { request, nth, outlet, signal, onSpend }, retry).catch((error) =>
      faulted(outlet, 500, { kind: "provider", message: `The call could not be metered: ${messageOf(error)}.` }),
    );
    const { reply, finishReason, error, fault, abandoned } = result;
    Object.assign(call, error ? { error } : { reply, finishReason }, { ms: msSince(since) });
    if (error) giveBack();
    if (abandoned) abandonedMs = Math.max(abandonedMs, call.ms);
    else if (!fault) abandonedMs = 0;
    if (fault?.kind === "provider") outages.set(hash, fault);
    else if (!abandoned) outages.delete(hash);
    result.finish();
    if (fault && fault.kind !== "provider") halt(fault);
  }

  function serve(request: ChatRequest | BadRequest, outlet: Outlet): void {
    if (!fatal && calls.length >= grant.maxCalls) {
      const message = `The limit of ${grant.maxCalls} model calls was reached. If that many are meant, raise harness.maxCalls in the config.`;
      halt({ kind: "call-limit", message });
    }
    if (fatal) {
      outlet.fail(fatal.kind === "call-limit" ? 429 : 403, fatal.kind, fatal.message);
    } else if ("problem" in request) {
      calls.push({ messages: [], error: { status: request.status, message: request.problem }, usage: NO_USAGE, ms: 0 });
      outlet.fail(request.status, "invalid_request", request.problem);
    } else {
      const stop = new AbortController();
      outlet.hungUp.addEventListener("abort", () => stop.abort());
      const since = performance.now();
      const done: Promise<void> = relay(request, outlet, stop.signal, since)
        .catch((error) => outlet.fail(500, "internal", `The gateway failed: ${messageOf(error)}.`))
        .finally(() => inFlight.delete(done));
      inFlight.set(done, { since, stop });
    }
  }

  async function settle(): Promise<PassRecord> {
    const waitingMs = Math.max(abandonedMs, ...[...inFlight.values()].map(({ since }) => msSince(since)));
    for (const { stop } of inFlight.values()) stop.abort();
    await Promise.all(inFlight.keys());
    const usage = calls.map((call) => call.usage).reduce(addUsage, NO_USAGE);
    const outage = [...outages.values()][0];
    // A holder that used up its calls on retries during an outage is not a runaway.
    const fault = fatal?.kind === "call-limit" ? (outage ?? fatal) : (fatal ?? outage);
    return { calls, usage, waitingMs, ...(fault && { fault }) };
  }

  return { grant, signal: pointless.signal, serve, close: () => (record ??= settle()) };
}

function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    usd: a.usd + b.usd,
  };
}

function msSince(start: number): number {
  return Math.ceil(performance.now() - start);
}
