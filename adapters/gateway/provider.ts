import type { Answer } from "./answer.ts";
import { askAsMessages, isQuestion } from "./anthropic/bridge.ts";
import { type Endpoint, headersOf, urlOf } from "./endpoint.ts";
import { TurnedDown, type Upstream, type UpstreamRequest } from "./grant.ts";
import { ownerOf } from "./makers.ts";
import { patientRequest } from "./patient-fetch.ts";
import { readError } from "./provider-error.ts";
import { keyRedactor } from "./redact.ts";

export { type Endpoint, probeEndpoint, resolveEndpoint } from "./endpoint.ts";

/** How a server wants the fields that the gateway adds to a request. */
interface Dialect {
  capField: "max_tokens" | "max_completion_tokens";
  streamOptions: boolean;
}

/** A harness must not be blamed for a field that the gateway added, so a complaint about one changes the dialect. */
const QUIRKS: { complaint: RegExp; change: Partial<Dialect> }[] = [
  { complaint: /(unsupported|not supported).*max_completion_tokens/is, change: { capField: "max_completion_tokens" } },
  { complaint: /stream_options/, change: { streamOptions: false } },
];

const JSON_TYPE = { "content-type": "application/json" };
const HEADERS = { ...JSON_TYPE, "user-agent": "harness-ratchet" };

export function providerUpstream(endpoint: Endpoint): Upstream {
  const redact = keyRedactor(endpoint.apiKey);
  const anthropic = endpoint.provider === "anthropic";
  const dialect: Dialect = {
    capField: ownerOf(endpoint.baseUrl) === "openai" ? "max_completion_tokens" : "max_tokens",
    streamOptions: true,
  };

  async function send(request: UpstreamRequest): Promise<Answer> {
    const { protocol, signal } = request;
    const { route } = protocol;
    if (anthropic && isQuestion(request)) return askAsMessages(request, send);
    const body = spell(request, dialect);
    const headers = { ...HEADERS, ...headersOf(endpoint, route), ...request.headers };
    const response = redact(await patientRequest(urlOf(endpoint, route), { method: "POST", headers, body, signal }));
    const optional = route !== (anthropic ? "messages" : "chat/completions");
    if (optional && [404, 405, 501].includes(response.status)) return unserved(request, response);
    if (response.status !== 400 && response.status !== 422) return response;
    const text = await response.text();
    const quirk = QUIRKS.find(
      ({ complaint, change }) => complaint.test(text) && spell(request, { ...dialect, ...change }) !== body,
    );
    if (!quirk) return new Response(text, { status: response.status, headers: response.headers });
    Object.assign(dialect, quirk.change);
    return send(request);
  }
  return { endpoint: endpoint.baseUrl, send };
}

/** Unless it is the model that is missing, the harness chose an API that the endpoint lacks, and may try another. */
async function unserved({ protocol, body }: UpstreamRequest, response: Answer): Promise<Answer> {
  const { status, headers } = response;
  const text = await response.text();
  const { message } = readError(status, text);
  if (/model/i.test(message) && message.includes(String(body.model))) return new Response(text, { status, headers });
  const advice = `The endpoint of ${body.model} does not serve /${protocol.route} (HTTP ${status}, ${message}), and Ratchet's gateway does not translate between APIs. Use one that it serves, or correct the model's baseUrl or provider in the config.`;
  return new TurnedDown(protocol.errors.body(404, "unknown_route", advice), { status: 404, headers: JSON_TYPE });
}

function spell({ protocol, body, outputCap }: UpstreamRequest, dialect: Dialect): string {
  if (protocol.route !== "chat/completions") {
    const field = protocol.route === "responses" ? "max_output_tokens" : "max_tokens";
    return JSON.stringify(outputCap === undefined ? body : { ...body, [field]: outputCap });
  }
  const sent = { ...body };
  if (body.stream && !dialect.streamOptions) delete sent.stream_options;
  // A server honours `max_tokens` or rejects it, but many ignore `max_completion_tokens` without a word.
  if (outputCap !== undefined && body.max_tokens !== outputCap) {
    delete sent.max_tokens;
    delete sent.max_completion_tokens;
    sent[dialect.capField] = outputCap;
  }
  return JSON.stringify(sent);
}
