import { z } from "@hono/zod-openapi";
import {
  AS_JSON,
  type Encoding,
  encodingOf,
  JSON_TYPE,
  PROTOBUF_TYPE,
  type Signal,
} from "../../../adapters/otlp/encoding.ts";
import type { RatchetError } from "../../../core/errors.ts";
import { createBodyReader } from "../../ingest/body.ts";
import { Failure } from "../../schemas/fields.ts";
import { Accepted, MOST_OUTCOMES, Outcome, Outcomes, otlpContent, REPORTING } from "../../schemas/ingest.ts";
import type { ApiContext } from "../context.ts";
import { errorResponse, Refusal } from "../errors.ts";
import { checked } from "../input.ts";
import { type App, type Call, jsonOf } from "../route.ts";

const SIGNALS = [
  ["traces", "receiveTraces", "Receive spans by OTLP/HTTP"],
  ["logs", "receiveLogs", "Receive log records by OTLP/HTTP, and keep the GenAI events of traces"],
] as const;

export const isOtlp = (path: string) => /^\/v1\/(traces|logs|metrics)$/.test(path);

const answer = ({ type }: Encoding, body: string | Uint8Array, init?: Response) =>
  new Response(body, {
    status: init?.status,
    headers: { ...Object.fromEntries(init?.headers ?? []), "content-type": type },
  });

/** An error as OTLP has it: a `Status`, in the encoding of the request. */
export async function otlpError(error: RatchetError, c: Call): Promise<Response> {
  const encoding = (await encodingOf(c.req.header("content-type"))) ?? AS_JSON;
  return answer(encoding, encoding.status(error.message), errorResponse(error));
}

export function addIngestRoutes(app: App, { ingest }: ApiContext): void {
  const withBody = createBodyReader(ingest.charge);

  async function receive(signal: Signal, c: Call): Promise<Response> {
    const encoding = await encodingOf(c.req.header("content-type"));
    if (!encoding) throw new Refusal(415, `Send OTLP with the header Content-Type: ${PROTOBUF_TYPE} or ${JSON_TYPE}.`);
    ingest.checkBacklog();
    const settings = await ingest.admit();
    return withBody(c.env.incoming, settings.limits.request, async (body) => {
      const rejected = await ingest.addRequest(signal, encoding, body, settings);
      return answer(encoding, encoding.success(signal, rejected));
    });
  }

  for (const [signal, operationId, summary] of SIGNALS) {
    const path = `/v1/${signal}`;
    const status = { description: "A google.rpc.Status. After 429 and 503, send it again.", content: otlpContent };
    app.openAPIRegistry.registerPath({
      ...REPORTING,
      operationId,
      path,
      summary,
      request: { body: { description: "An export request, gzipped or not.", content: otlpContent, required: true } },
      responses: {
        200: { description: "It is stored, but for what `partialSuccess` counts.", content: otlpContent },
        "4XX": status,
        "5XX": status,
      },
    });
    app.post(path, (c) => receive(signal, c));
  }

  app.openAPIRegistry.registerPath({
    ...REPORTING,
    operationId: "reportOutcomes",
    path: "/api/outcomes",
    summary: "Report how traces turned out",
    request: { body: { ...jsonOf(z.union([Outcome, z.array(Outcome), Outcomes]), "One or many."), required: true } },
    responses: {
      200: jsonOf(Accepted, "They are stored."),
      "4XX": jsonOf(Failure, "None is stored, and the message says what to change."),
      "5XX": jsonOf(Failure, "Send them again."),
    },
  });
  app.post("/api/outcomes", async (c) => {
    if ((await encodingOf(c.req.header("content-type"))) !== AS_JSON)
      throw new Refusal(415, `Send outcomes with the header Content-Type: ${JSON_TYPE}.`);
    const settings = await ingest.admit();
    return withBody(c.env.incoming, settings.limits.request, async (body) => {
      const reports = reportsIn(AS_JSON.decode("traces", body));
      await ingest.addOutcomes(reports, settings);
      return c.json({ accepted: reports.length });
    });
  });
}

function reportsIn(given: unknown) {
  const batch = Array.isArray(given) ? { outcomes: given } : given;
  const isBatch = batch instanceof Object && "outcomes" in batch;
  if (isBatch && Array.isArray(batch.outcomes) && batch.outcomes.length > MOST_OUTCOMES)
    throw new Refusal(413, `A batch may hold ${MOST_OUTCOMES} outcomes. Send these in several.`);
  return isBatch ? checked(Outcomes, batch, "body").outcomes : [checked(Outcome, given, "body")];
}
