import type { ContentfulStatusCode } from "hono/utils/http-status";
import { fullDiskBehind } from "../../adapters/disk.ts";
import type { Logger } from "../../adapters/log.ts";
import { ConflictError, InputError, NotFoundError, RatchetError } from "../../core/errors.ts";

/** A request that the server itself turns down. */
export class Refusal extends RatchetError {
  override readonly exitCode: number;
  readonly status: ContentfulStatusCode;
  readonly headers: Record<string, string>;

  constructor(status: ContentfulStatusCode, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
    this.exitCode = status === 429 || status >= 500 ? 1 : 2;
  }
}

export const RETRY_SOON = { "Retry-After": "5" };

export const stopping = () => new Refusal(503, "The server is stopping, and takes no new work.", RETRY_SOON);

/** An error that a client may read. An unforeseen one can hold anything, so only the log gets it. */
export function presentable(error: unknown, log: Logger): RatchetError {
  if (error instanceof RatchetError) return error;
  log.error({ err: error }, "request failed");
  // Then the log has no room for the details.
  if (fullDiskBehind(error, []))
    return new RatchetError(
      "The server's disk is full. Free some space there and try again; no finished work is lost.",
    );
  return new RatchetError("Ratchet met a fault. The details are in .ratchet/host.log.");
}

function statusOf(error: RatchetError): number {
  if (error instanceof Refusal) return error.status;
  if (error instanceof NotFoundError) return 404;
  if (error instanceof ConflictError) return 409;
  return error instanceof InputError ? 400 : 500;
}

export const errorView = ({ message, exitCode }: RatchetError) => ({ message, exitCode });

export const errorResponse = (error: RatchetError) =>
  Response.json(
    { error: errorView(error) },
    { status: statusOf(error), headers: error instanceof Refusal ? error.headers : {} },
  );
