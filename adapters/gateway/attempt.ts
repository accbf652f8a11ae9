import type { Tokens } from "../../core/price.ts";
import type { Answer } from "./answer.ts";
import { type Fault, TurnedDown, UnrecordedCall, type Upstream, type UpstreamRequest } from "./grant.ts";
import type { Outlet } from "./outlet.ts";
import { connectionProblem, neverConnected } from "./patient-fetch.ts";
import type { Reply } from "./protocol.ts";
import { type ProviderError, readError, retryAfterMs } from "./provider-error.ts";
import { ReportedError } from "./reply.ts";
import { isStream } from "./sse.ts";

/** What came of sending a request upstream once. */
export interface Attempt {
  /** Undefined when nobody knows what the provider will bill. */
  tokens?: Tokens;
  reply?: Reply;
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
  wantsUsage = false,
): Promise<Attempt> {
  let response: Answer | undefined;
  try {
    response = await upstream.send(request);
    return await (response.ok ? relay(response, request, outlet, wantsUsage) : rejection(response, outlet));
  } catch (error) {
    if (error instanceof UnrecordedCall) return faulted(outlet, 404, { kind: "unrecorded", message: error.message });
    if (error instanceof ReportedError) return reported(error, response, outlet);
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

async function relay(response: Answer, { protocol }: UpstreamRequest, outlet: Outlet, wantsUsage: boolean) {
  const result: Attempt = { finish: () => {} };
  const complete = (reply: Reply, lastText: string) =>
    Object.assign(result, { reply, tokens: reply.tokens, finish: () => outlet.end(response, lastText) });
  if (protocol.stream && isStream(response)) {
    for await (const event of protocol.stream(response, complete)) {
      if (wantsUsage || !event.usageOnly) outlet.write(response, event.text);
    }
    return result;
  }
  const text = await response.text();
  return complete(protocol.parse(text), text);
}

function faultOf(blame: ProviderError["blame"], said: string): Fault | undefined {
  if (blame === "request") return undefined;
  const message =
    blame === "provider"
      ? `The model's provider failed (${said}).`
      : `The model's provider refused the call (${said}). Check the API key and its quota, and the model's name and baseUrl in the config.`;
  return { kind: blame, message };
}

async function rejection(response: Answer, outlet: Outlet): Promise<Attempt> {
  const { status, headers } = response;
  const text = await response.text();
  const { blame, message } = readError(status, text);
  return {
    tokens: NO_TOKENS,
    error: { status, message },
    fault: response instanceof TurnedDown ? undefined : faultOf(blame, `HTTP ${status}, ${message}`),
    retryAfterMs: retryAfterMs(headers),
    finish: () => outlet.end(response, text),
  };
}

/** A stream that has begun ends with the provider's own event. Otherwise the error gets the status that it lacked. */
function reported({ blame, message, wire }: ReportedError, response: Answer | undefined, outlet: Outlet): Attempt {
  const status = blame === "request" ? 400 : 502;
  return {
    error: { status, message },
    fault: faultOf(blame, message),
    finish: () => (response && outlet.started() ? outlet.end(response, wire) : outlet.fail(status, blame, message)),
  };
}
