import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../../core/errors.ts";
import { ANTHROPIC_ERRORS, COUNT_TOKENS, MESSAGES } from "./anthropic/messages.ts";
import { BadRequest } from "./bad-request.ts";
import type { RetryPolicy } from "./call.ts";
import type { Gateway, Upstream } from "./grant.ts";
import { describeModels } from "./listing.ts";
import { CHAT } from "./openai/chat.ts";
import { EMBEDDINGS } from "./openai/embeddings.ts";
import { OPENAI_ERRORS } from "./openai/errors.ts";
import { type Outlet, outletOf } from "./outlet.ts";
import { type OpenPass, openPass } from "./pass.ts";
import { RESPONSES } from "./responses/responses.ts";
import { createThrottle, type Throttle } from "./throttle.ts";

export const MAX_BODY_BYTES = 32 * 2 ** 20;
export const PROTOCOLS = [CHAT, RESPONSES, EMBEDDINGS, MESSAGES, COUNT_TOKENS];
const RETRY: RetryPolicy = { backoffMs: [250, 750, 2000], rateLimitBackoffMs: [4000, 8000], maxRetryAfterMs: 120_000 };
const API_HEADERS = ["anthropic-version", "anthropic-beta"];
const TOO_LARGE = `The request is larger than the gateway's limit of ${MAX_BODY_BYTES / 2 ** 20} MiB. Send less.`;
const BAD_TOKEN =
  "The gateway's token is missing, unknown or expired. Send OPENAI_API_KEY as a bearer token, or ANTHROPIC_API_KEY as x-api-key.";
const SERVED = `${PROTOCOLS.map(({ route }) => `POST /v1/${route}`).join(", ")} or GET /v1/models`;

export const apiHeadersOf = ({ headers }: IncomingMessage) =>
  Object.fromEntries(API_HEADERS.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : [])));

/** Clients differ on whether the base URL or the route holds the `/v1`. */
function routeOf({ method, url = "", headers }: IncomingMessage) {
  const [path = ""] = url.split("?");
  const route = path.replace(/\/+/g, "/").replace(/^(\/v1)*\/|\/$/g, "");
  const protocol = method === "POST" ? PROTOCOLS.find((each) => each.route === route) : undefined;
  const anthropic = "anthropic-version" in headers;
  return {
    path,
    route,
    protocol,
    anthropic,
    errors: protocol?.errors ?? (anthropic ? ANTHROPIC_ERRORS : OPENAI_ERRORS),
  };
}

export async function startGateway(retry: Partial<RetryPolicy> = {}): Promise<Gateway> {
  const passes = new Map<string, OpenPass>();
  const throttles = new Map<string | undefined, Throttle>();

  function throttleOf({ endpoint }: Upstream): Throttle {
    const throttle = throttles.get(endpoint) ?? createThrottle();
    throttles.set(endpoint, throttle);
    return throttle;
  }

  async function handle(request: IncomingMessage, where: ReturnType<typeof routeOf>, outlet: Outlet): Promise<void> {
    const { authorization = "", "x-api-key": apiKey } = request.headers;
    const token = [/^Bearer +(\S+)$/i.exec(authorization)?.[1], apiKey].map(String).find((given) => passes.has(given));
    const pass = token && passes.get(token);
    if (!pass) return outlet.fail(401, "invalid_api_key", BAD_TOKEN);
    const { protocol, route, path } = where;
    if (protocol) {
      const text = await readBody(request);
      // The pass may have been closed while the body was on its way.
      if (!passes.has(token)) return outlet.fail(401, "invalid_api_key", BAD_TOKEN);
      const headers = apiHeadersOf(request);
      return pass.serve(text === undefined ? new BadRequest(TOO_LARGE, 413) : { protocol, text, headers }, outlet);
    }
    const listing = request.method === "GET" && /^models(?:\/(.+))?$/.exec(route);
    if (!listing) {
      return outlet.fail(
        404,
        "unknown_route",
        `Ratchet's gateway does not serve ${request.method} ${path}. Use ${SERVED}.`,
      );
    }
    const response = Response.json(describeModels(pass.grant, listing[1], where.anthropic));
    outlet.end(response, await response.text());
  }

  // An idle connection stays open: a client that reused one just as it was closed would see an error of our making.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const where = routeOf(request);
    const outlet = outletOf(response, where.errors);
    handle(request, where, outlet).catch((error) =>
      error instanceof BadRequest
        ? outlet.fail(error.status, error.code, error.message)
        : outlet.fail(500, "internal", `The gateway failed: ${messageOf(error)}.`),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  return {
    port,
    baseUrl: `http://127.0.0.1:${port}/v1`,
    accept: (socket) => void server.emit("connection", socket),
    open(grant) {
      const token = `ratchet-${randomBytes(24).toString("hex")}`;
      const pass = openPass(grant, { ...RETRY, ...retry }, throttleOf);
      passes.set(token, pass);
      return {
        token,
        signal: pass.signal,
        close() {
          passes.delete(token);
          return pass.close();
        },
      };
    },
    async close() {
      const open = [...passes.values()];
      passes.clear();
      await Promise.all(open.map((pass) => pass.close()));
      await new Promise((resolve) => server.close(resolve).closeAllConnections());
    },
  };
}

/** Undefined when it is too large. The rest is still drained, or the client would see a broken pipe and not the reason. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return size <= MAX_BODY_BYTES ? Buffer.concat(chunks).toString() : undefined;
}
