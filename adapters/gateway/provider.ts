import { authorization, type Endpoint, isOpenAi, urlOf } from "./endpoint.ts";
import type { Upstream, UpstreamRequest } from "./grant.ts";
import { patientFetch } from "./patient-fetch.ts";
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

export function providerUpstream(endpoint: Endpoint): Upstream {
  const url = urlOf(endpoint, "chat/completions");
  const headers = { "content-type": "application/json", "user-agent": "harness-ratchet", ...authorization(endpoint) };
  const redact = keyRedactor(endpoint.apiKey);
  const dialect: Dialect = {
    capField: isOpenAi(endpoint) ? "max_completion_tokens" : "max_tokens",
    streamOptions: true,
  };

  async function chat(request: UpstreamRequest): Promise<Response> {
    const body = spell(request, dialect);
    const response = redact(await patientFetch(url, { method: "POST", headers, body, signal: request.signal }));
    if (response.status !== 400 && response.status !== 422) return response;
    const text = await response.text();
    const quirk = QUIRKS.find(
      ({ complaint, change }) => complaint.test(text) && spell(request, { ...dialect, ...change }) !== body,
    );
    if (!quirk) return new Response(text, { status: response.status, headers: response.headers });
    Object.assign(dialect, quirk.change);
    return chat(request);
  }
  return { chat };
}

function spell({ body, outputCap }: UpstreamRequest, dialect: Dialect): string {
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
