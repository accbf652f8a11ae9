import type { ModelConfig } from "../../core/config.ts";
import { InputError, RatchetError } from "../../core/errors.ts";
import { baseUrlOf, keyVariableOf, ownerOf, PROVIDERS, type Provider, providerOf } from "./makers.ts";
import { connectionProblem, patientRequest } from "./patient-fetch.ts";
import { readError } from "./provider-error.ts";
import { keyRedactor } from "./redact.ts";

export interface Endpoint {
  baseUrl: string;
  apiKey?: string;
  /** Default: openai. */
  provider?: Provider;
  /** Where the key was read from. */
  keyVariable?: string;
}

const ANTHROPIC_VERSION = "2023-06-01";
const PROBE_SECONDS = 10;

/** `configKey` is where `model` stands in the config, such as `proposer.model`. */
export function resolveEndpoint(model: ModelConfig, env: NodeJS.ProcessEnv, configKey: string): Endpoint {
  const provider = providerOf(model, env);
  const baseUrl = baseUrlOf(model, env);
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new InputError(
      `${PROVIDERS[provider].urlVariable} is not an http or https URL. Set it to one such as http://127.0.0.1:8080/v1, or set ${configKey}.baseUrl in the config.`,
    );
  }
  const variable = keyVariableOf(model, env);
  const apiKey = env[variable]?.trim();
  const owner = ownerOf(baseUrl);
  if (!apiKey) {
    if (!model.apiKeyEnv && !owner) return { baseUrl, provider };
    throw new InputError(
      `${variable} is not set, and ${configKey} (${model.name}) needs a key for ${shown(baseUrl)}. Export it, or put ${variable}=... in a .env file beside the config. To read another variable, set ${configKey}.apiKeyEnv.`,
    );
  }
  const isAnthropics = apiKey.startsWith("sk-ant-") || variable.startsWith("ANTHROPIC_");
  if (owner === "openai" ? isAnthropics : owner && !isAnthropics && variable.startsWith("OPENAI_")) {
    throw new InputError(
      `${variable} holds another provider's key, so it is not sent to ${shown(baseUrl)}. Correct ${configKey}.apiKeyEnv, or say where ${model.name} is served with ${configKey}.provider or ${configKey}.baseUrl.`,
    );
  }
  if (/[^ -~]/.test(apiKey)) {
    throw new InputError(
      `${variable} holds a line break or another character that no API key has. Copy the key again, into the environment or the .env file beside the config.`,
    );
  }
  return { baseUrl, apiKey, provider, keyVariable: variable };
}

/** Spends nothing. Only a dead endpoint or a rejected key fails: many servers and keys cannot list models. */
export async function probeEndpoint(endpoint: Endpoint, model: ModelConfig, configKey: string): Promise<void> {
  const defaults = PROVIDERS[endpoint.provider ?? "openai"];
  const where = `The endpoint of ${configKey} (${model.name}), ${shown(endpoint.baseUrl)},`;
  const dead = (why: string) =>
    new RatchetError(
      `${where} does not answer: ${why}. Start the server, or correct ${configKey}.baseUrl in the config${model.baseUrl ? "" : ` or ${defaults.urlVariable}`}.`,
    );
  const signal = AbortSignal.timeout(PROBE_SECONDS * 1000);
  let status: number;
  let text: string;
  try {
    const response = await patientRequest(urlOf(endpoint, "models"), {
      headers: headersOf(endpoint, "models"),
      signal,
    });
    status = response.status;
    text = await keyRedactor(endpoint.apiKey)(response).text();
  } catch (error) {
    throw dead(signal.aborted ? `no reply in ${PROBE_SECONDS} seconds` : connectionProblem(error));
  }
  const { blame, message } = readError(status, text);
  if ([502, 503, 504].includes(status)) throw dead(`HTTP ${status}, ${message}`);
  const rejected = status === 401 || (status === 400 && blame === "refused");
  if (!rejected || /scope|permission/i.test(message)) return;
  const variable = endpoint.keyVariable ?? model.apiKeyEnv ?? defaults.keyVariable;
  throw new RatchetError(
    `${where} ${endpoint.apiKey ? `rejects the key in ${variable}` : "needs a key"} (HTTP ${status}, ${message}). Set ${variable} to a valid key, in the environment or in a .env file beside the config.`,
  );
}

/** Keeps the base URL's query, where some providers want an API version. */
export function urlOf({ baseUrl, provider }: Endpoint, route: string): URL {
  const url = new URL(baseUrl);
  const base = url.pathname.replace(/\/+$/, "");
  // Anthropic's base URLs are written with and without the version.
  const versioned = (provider === "anthropic" || route.startsWith("messages")) && !base.endsWith("/v1");
  url.pathname = `${base}${versioned ? "/v1" : ""}/${route}`;
  return url;
}

/** A server that offers Messages beside OpenAI's API may read the key from either header. */
export function headersOf({ apiKey, provider, keyVariable }: Endpoint, route: string): Record<string, string> {
  const anthropic = route.startsWith("messages") || (route === "models" && provider === "anthropic");
  const bearer: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
  if (!anthropic) return bearer;
  const version = { "anthropic-version": ANTHROPIC_VERSION };
  if (!apiKey || keyVariable === "ANTHROPIC_AUTH_TOKEN") return { ...version, ...bearer };
  return { ...version, "x-api-key": apiKey, ...(provider !== "anthropic" && bearer) };
}

/** Without the credentials and the query, which may be secret. */
function shown(baseUrl: string): string {
  const { origin, pathname } = new URL(baseUrl);
  return origin + pathname;
}
