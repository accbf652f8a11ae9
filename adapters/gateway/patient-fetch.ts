import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";

/**
 * A `fetch` for text bodies that waits for as long as its signal allows. Node's own gives up after five minutes
 * without headers, and a local model can take longer over one prompt. It follows no redirect, so a key goes only
 * where it was configured to go.
 */
export async function patientFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const target = new URL(url instanceof Request ? url.url : url);
  const send = target.protocol === "https:" ? httpsRequest : httpRequest;
  const headers = { ...Object.fromEntries(new Headers(init.headers)), "accept-encoding": "identity" };
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    send(target, { method: init.method, headers, signal: init.signal ?? undefined }, resolve)
      .on("error", reject)
      .end(init.body ?? undefined);
  });
  const status = incoming.statusCode ?? 502;
  const bodiless = [204, 205, 304].includes(status);
  if (bodiless) incoming.resume();
  return new Response(bodiless ? null : incoming, {
    status,
    headers: Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]),
  });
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
