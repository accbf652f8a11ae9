import OpenAI from "openai";
import { zodResponseFormat } from "openai/helpers/zod";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { patientFetch } from "../gateway/patient-fetch.ts";
import { adapt, type Dialect, FIRST_DIALECT, isTooLong } from "./quirks.ts";
import { jsonIn, wholeParts } from "./reply-json.ts";

export interface StructuredOptions<T> {
  /** The gateway's. */
  baseUrl: string;
  token: string;
  system: string;
  user: string;
  schema: z.ZodType<T>;
  name: string;
  maxTokens: number;
  temperature?: number;
  seed?: number;
  /** Checks what a schema cannot. Its complaint goes back to the model. */
  review?: (value: T) => string | undefined;
  /** The whole items of a reply that was cut off will do, if they pass. */
  takesPart?: boolean;
  signal?: AbortSignal;
}

/** `tooLong` says that the provider found the question too long for the model's context. */
export type Answer<T> = { value: T } | { problem: string; tooLong?: boolean; timedOut?: boolean };

const MAX_REPAIRS = 2;
/** Long enough for any model. The caller's signal is the real limit. */
const TIMEOUT_MS = 2 * 60 * 60 * 1000;
/** A reply that ran into the cap is often a loop, and echoing all of it would fill a small context. */
const CUT_ECHO_LENGTH = 500;

/** Asks for a value that fits `schema`, and sends a bad reply back with what is wrong. Only an abort throws. */
export async function askStructured<T>(options: StructuredOptions<T>): Promise<Answer<T>> {
  const { baseUrl: baseURL, token: apiKey, signal } = options;
  // The gateway retries, and meters each try.
  const client = new OpenAI({
    baseURL,
    apiKey,
    maxRetries: 0,
    timeout: TIMEOUT_MS,
    fetch: patientFetch,
    logLevel: "off",
  });
  const repairs: OpenAI.ChatCompletionMessageParam[] = [];
  let dialect = FIRST_DIALECT;
  for (let repaired = 0; ; ) {
    let choice: OpenAI.ChatCompletion.Choice | undefined;
    try {
      [choice] = (await client.chat.completions.create(requestOf(options, dialect, repairs), { signal })).choices;
    } catch (error) {
      signal?.throwIfAborted();
      const problem = `The call to the model failed: ${messageOf(error)}`;
      if (error instanceof OpenAI.APIError && isTooLong(error.status, `${error.code} ${error.message}`))
        return { problem, tooLong: true };
      const badRequest = error instanceof OpenAI.APIError && (error.status === 400 || error.status === 422);
      const next = badRequest && adapt(dialect, `${error.param ?? ""} ${error.message}`);
      if (!next) return { problem };
      dialect = next;
      continue;
    }
    const refusal =
      choice?.finish_reason === "content_filter" ? "a content filter stopped it" : choice?.message.refusal;
    if (refusal) return { problem: `The model refused to answer: ${refusal}` };

    const reply = choice?.message.content ?? "";
    const cut = choice?.finish_reason === "length";
    const verdict = cut ? judgeCut(reply, options) : judge(reply, options);
    if ("value" in verdict) return verdict;
    if (repaired++ === MAX_REPAIRS) {
      return { problem: `The model gave no usable reply in ${MAX_REPAIRS + 1} tries. ${verdict.complaint}` };
    }
    repairs.push(
      {
        role: "assistant",
        content: (cut ? reply.slice(0, CUT_ECHO_LENGTH).replace(/\p{Surrogate}$/u, "") : reply) || "(nothing)",
      },
      { role: "user", content: `${verdict.complaint}\n\nReply again with the whole corrected JSON, and nothing else.` },
    );
  }
}

function judge<T>(reply: string, { schema, review }: StructuredOptions<T>): { value: T } | { complaint: string } {
  const found = jsonIn(reply);
  if ("complaint" in found) return found;
  const parsed = schema.safeParse(found.json);
  if (!parsed.success) {
    const issues = parsed.error.issues
      .slice(0, 8)
      .map(({ path, message }) => `${path.join(".") || "reply"}: ${message}`);
    return { complaint: `The reply does not fit the schema. ${issues.join("; ")}.` };
  }
  const complaint = review?.(parsed.data);
  return complaint ? { complaint } : { value: parsed.data };
}

function judgeCut<T>(reply: string, options: StructuredOptions<T>): { value: T } | { complaint: string } {
  for (const part of options.takesPart ? wholeParts(reply) : []) {
    const verdict = judge(part, options);
    if ("value" in verdict) return verdict;
  }
  return { complaint: `The reply was cut off at ${options.maxTokens} tokens. It must be shorter.` };
}

function requestOf<T>(
  options: StructuredOptions<T>,
  dialect: Dialect,
  repairs: OpenAI.ChatCompletionMessageParam[],
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const json_schema = jsonSchemaOf(options.schema, options.name);
  const formats = {
    json_schema: { type: "json_schema", json_schema },
    json_object: { type: "json_object" },
    text: undefined,
  } as const;
  const system =
    dialect.format === "json_schema"
      ? options.system
      : `${options.system}\n\nReply with one JSON object that fits this JSON Schema:\n${JSON.stringify(json_schema.schema)}`;
  return {
    model: "pinned-by-the-gateway",
    messages: [{ role: "system", content: system }, { role: "user", content: options.user }, ...repairs],
    response_format: formats[dialect.format],
    [dialect.capField]: options.maxTokens,
    temperature: dialect.temperature ? options.temperature : undefined,
    seed: dialect.seed ? options.seed : undefined,
  };
}

function jsonSchemaOf(schema: z.ZodType, name: string): OpenAI.ResponseFormatJSONSchema["json_schema"] {
  try {
    return zodResponseFormat(schema, name).json_schema;
  } catch {
    // Strict mode cannot express every schema: an optional field, for one.
    return { name, strict: false, schema: z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) };
  }
}
