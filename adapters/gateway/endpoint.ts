import type { ModelConfig } from "../../core/config.ts";
import { InputError, RatchetError } from "../../core/errors.ts";
import { readError } from "./openai/error.ts";
import { connectionProblem, patientFetch } from "./patient-fetch.ts";
import { keyRedactor } from "./redact.ts";

export interface Endpoint {
  baseUrl: string;
  apiKey?: string;
}

const OPENAI_BASE_URL = "https://api.openai.com/v1";
const PROBE_SECONDS = 10;

/** `configKey` is where `model` stands in the config, such as `proposer.model`. */
export function resolveEndpoint(model: ModelConfig, env: NodeJS.ProcessEnv, configKey: string): Endpoint {
  const baseUrl = (model.baseUrl ?? (env.OPENAI_BASE_URL?.trim() || OPENAI_BASE_URL)).replace(/\/+$/, "");
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new InputError(
      `OPENAI_BASE_URL is not an http or https URL. Set it to one such as http://127.0.0.1:8080/v1, or set ${configKey}.baseUrl in the config.`,
    );
  }
  const variable = keyVariable(model);
  const apiKey = env[variable]?.trim();
  if (!apiKey) {
    if (!model.apiKeyEnv && !isOpenAi({ baseUrl })) return { baseUrl };
    throw new InputError(
      `${variable} is not set, and ${configKey} (${model.name}) needs a key for ${shown(baseUrl)}. Export it, or put ${variable}=... in a .env file beside the config. To read another variable, set ${configKey}.apiKeyEnv.`,
    );
  }
  if (/[^ -~]/.test(apiKey)) {
    throw new InputError(
      `${variable} holds a line break or another character that no API key has. Copy the key again, into the environment or the .env file beside the config.`,
    );
  }
  return { baseUrl, apiKey };
}

/** Spends nothing. Only a dead endpoint or a rejected key fails: many servers and keys cannot list models. */
export async function probeEndpoint(endpoint: Endpoint, model: ModelConfig, configKey: string): Promise<void> {
  const where = `The endpoint of ${configKey} (${model.name}), ${shown(endpoint.baseUrl)},`;
  const dead = (why: string) =>
    new RatchetError(
      `${where} does not answer: ${why}. Start the server, or correct ${configKey}.baseUrl in the config${model.baseUrl ? "" : " or OPENAI_BASE_URL"}.`,
    );
  const signal = AbortSignal.timeout(PROBE_SECONDS * 1000);
  let status: number;
  let text: string;
  try {
    const response = await patientFetch(urlOf(endpoint, "models"), { headers: authorization(endpoint), signal });
    status = response.status;
    text = await keyRedactor(endpoint.apiKey)(response).text();
  } catch (error) {
    throw dead(signal.aborted ? `no reply in ${PROBE_SECONDS} seconds` : connectionProblem(error));
  }
  const { blame, message } = readError(status, text);
  if ([502, 503, 504].includes(status)) throw dead(`HTTP ${status}, ${message}`);
  const rejected = status === 401 || (status === 400 && blame === "refused");
  if (!rejected || /scope|permission/i.test(message)) return;
  const variable = keyVariable(model);
  throw new RatchetError(
    `${where} ${endpoint.apiKey ? `rejects the key in ${variable}` : "needs a key"} (HTTP ${status}, ${message}). Set ${variable} to a valid key, in the environment or in a .env file beside the config.`,
  );
}

export function isOpenAi({ baseUrl }: Endpoint): boolean {
  return /(^|\.)api\.openai\.com$/.test(new URL(baseUrl).hostname);
}

/** Keeps the base URL's query, where some providers want an API version. */
export function urlOf({ baseUrl }: Endpoint, route: string): URL {
  const url = new URL(baseUrl);
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${route}`;
  return url;
}

export function authorization({ apiKey }: Endpoint): Record<string, string> {
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}

function keyVariable(model: ModelConfig): string {
  return model.apiKeyEnv ?? "OPENAI_API_KEY";
}

/** Without the credentials and the query, which may be secret. */
function shown(baseUrl: string): string {
  const { origin, pathname } = new URL(baseUrl);
  return origin + pathname;
}
