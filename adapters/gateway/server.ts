import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../../core/errors.ts";
import type { RetryPolicy } from "./call.ts";
import type { Gateway } from "./grant.ts";
import { parseRequest } from "./openai/request.ts";
import { type Outlet, outletOf } from "./outlet.ts";
import { type OpenPass, openPass } from "./pass.ts";

export const MAX_BODY_BYTES = 32 * 2 ** 20;
const RETRY: RetryPolicy = { backoffMs: [250, 750, 2000], maxRetryAfterMs: 20_000 };
const TOO_LARGE = `The request is larger than the gateway's limit of ${MAX_BODY_BYTES / 2 ** 20} MiB. Send less.`;
const BAD_TOKEN = "The gateway's token is missing, unknown or expired. Send OPENAI_API_KEY as a bearer token.";

export async function startGateway(retry: Partial<RetryPolicy> = {}): Promise<Gateway> {
  const passes = new Map<string, OpenPass>();

  async function route(request: IncomingMessage, outlet: Outlet): Promise<void> {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
    const pass = passes.get(token);
    if (!pass) return outlet.fail(401, "invalid_api_key", BAD_TOKEN);
    const model = pass.grant.model.name;
    const [path = ""] = (request.url ?? "").split("?");
    switch (`${request.method} ${path.replace(/\/+/g, "/").replace(/^\/v1(?=\/)|\/$/g, "")}`) {
      case "POST /chat/completions": {
        const text = await readBody(request);
        // The pass may have been closed while the body was on its way.
        if (!passes.has(token)) return outlet.fail(401, "invalid_api_key", BAD_TOKEN);
        if (text === undefined) return pass.serve({ status: 413, problem: TOO_LARGE }, outlet);
        const parsed = parseRequest(text, model);
        return pass.serve("problem" in parsed ? { status: 400, ...parsed } : parsed, outlet);
      }
      case "GET /models": {
        const data = [{ id: model, object: "model", created: 0, owned_by: "ratchet" }];
        const response = Response.json({ object: "list", data });
        return outlet.end(response, await response.text());
      }
      default:
        return outlet.fail(
          404,
          "unknown_route",
          `Ratchet's gateway does not serve ${request.method} ${path}. Use POST /v1/chat/completions or GET /v1/models.`,
        );
    }
  }

  // An idle connection stays open: a client that reused one just as it was closed would see an error of our making.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const outlet = outletOf(response);
    route(request, outlet).catch((error) => outlet.fail(500, "internal", `The gateway failed: ${messageOf(error)}.`));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  return {
    port,
    baseUrl: `http://127.0.0.1:${port}/v1`,
    open(grant) {
      const token = `ratchet-${randomBytes(24).toString("hex")}`;
      const pass = openPass(grant, { ...RETRY, ...retry });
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
