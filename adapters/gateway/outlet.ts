import type { ServerResponse } from "node:http";
import type { Answer } from "./answer.ts";
import type { ErrorForm } from "./protocol.ts";

/** The others name the account and its limits, or describe a body that is sent anew. */
export const PASSED_HEADERS = ["content-type", "retry-after", "retry-after-ms", "x-request-id", "request-id"];

/** The way back to the holder of a pass, for one request. */
export interface Outlet {
  /** Aborts when the holder hangs up before the reply has ended. */
  hungUp: AbortSignal;
  /** Whether bytes have gone out, after which the call cannot be tried again. */
  started(): boolean;
  write(from: Answer, text: string): void;
  end(from: Answer, text: string): void;
  /** Ends with the gateway's own error: as a status, or as the last event of a stream that has begun. */
  fail(status: number, code: string, message: string): void;
}

export function outletOf(response: ServerResponse, errors: ErrorForm): Outlet {
  const hungUp = new AbortController();
  response.once("close", () => response.writableEnded || hungUp.abort());

  function begin({ status, headers }: Answer): void {
    if (response.headersSent) return;
    response.statusCode = status;
    for (const name of PASSED_HEADERS) {
      const value = headers.get(name);
      if (value !== null) response.setHeader(name, value);
    }
  }

  return {
    hungUp: hungUp.signal,
    started: () => response.headersSent,
    write(from, text) {
      begin(from);
      response.write(text);
    },
    end(from, text) {
      begin(from);
      response.end(text);
    },
    fail(status, code, message) {
      if (response.writableEnded) return;
      if (response.headersSent) return void response.end(errors.event(status, code, message));
      response.statusCode = status;
      response.setHeader("content-type", "application/json");
      // OpenAI's and Anthropic's clients obey this, and would otherwise retry a 429 that is final.
      if (status < 500) response.setHeader("x-should-retry", "false");
      response.end(errors.body(status, code, message));
    },
  };
}
