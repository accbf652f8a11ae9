import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { type Answer, answerOf } from "./answer.ts";

const LAST_BYTES_MS = 500;

type Sent = Pick<RequestInit, "method" | "body" | "signal"> & { headers: Record<string, string> };

/**
 * Sends a text body, and waits for as long as its signal allows. Node's `fetch` gives up after five minutes without
 * headers, and a local model can take longer over one prompt. It follows no redirect, so a key goes only where it was
 * configured to go.
 */
export async function patientRequest(target: URL, { method, body, signal, ...given }: Sent): Promise<Answer> {
  const send = target.protocol === "https:" ? httpsRequest : httpRequest;
  const headers = { ...given.headers, "accept-encoding": "identity" };
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    send(target, { method, headers, signal: signal ?? undefined }, resolve)
      .on("error", reject)
      .end(body ?? undefined);
  });
  const status = incoming.statusCode ?? 502;
  const bodiless = [204, 205, 304].includes(status);
  if (bodiless) incoming.resume();
  const received = new Headers(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]));
  return answerOf(status, received, bodiless ? null : bodyOf(incoming));
}

/** A stream's reader stops at its end mark. To hang up there would cost every later call a new connection. */
async function* bodyOf(incoming: IncomingMessage): AsyncGenerator<Uint8Array> {
  try {
    yield* incoming.iterator({ destroyOnReturn: false });
  } finally {
    if (!incoming.complete) setTimeout(() => incoming.complete || incoming.destroy(), LAST_BYTES_MS).unref();
    incoming.resume();
  }
}

/** The same, for a client that wants a `fetch`. */
export async function patientFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const sent = { ...init, headers: Object.fromEntries(new Headers(init.headers)) };
  const { status, headers, body } = await patientRequest(new URL(url instanceof Request ? url.url : url), sent);
  return new Response(body, { status, headers });
}

/** Says why a connection failed. When several addresses were tried, Node's error has a code and no message. */
export function connectionProblem(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return code === "ECONNRESET" ? "the connection was cut" : message || code || String(error);
}

/** Whether the request cannot have reached the server, and so cannot have been billed. */
export function neverConnected(error: unknown): boolean {
  const { code = "" } = error as NodeJS.ErrnoException;
  return /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH)$|CERT/.test(code);
}
