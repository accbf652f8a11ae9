import { InputError } from "../../core/errors.ts";
import { keyword, nearest } from "../text/nearest.ts";
import type { TraceFormat } from "./format.ts";
import { LOG_FORMATS } from "./logs/formats.ts";
import { SPAN_FORMATS } from "./spans/formats.ts";

/** Spans come first, since a span may carry a conversation and a conversation never carries a span's fields. */
export const FORMATS: TraceFormat[] = [...SPAN_FORMATS, ...LOG_FORMATS];
const FORMAT_NAMES = [...new Set(FORMATS.map(({ name }) => name))].sort();

/** People name a dialect, or shorten a name. */
const ALIASES = new Map([
  ...["otel", "otlp", "otel-genai", "openinference", "vercel-ai"].map(
    (name) => [keyword(name), "opentelemetry"] as const,
  ),
  ["openai", "openai-chat"],
  [keyword("tau2-bench"), "tau2"],
]);

/** The formats to try: all, or the one that the user names. */
export function formatsFor(name: string | undefined): TraceFormat[] {
  if (name === undefined) return FORMATS;
  const meant = keyword(ALIASES.get(keyword(name)) ?? name);
  const named = FORMATS.filter((format) => keyword(format.name) === meant);
  if (named.length > 0) return named;
  throw new InputError(
    `There is no trace format ${JSON.stringify(name.slice(0, 40))}. The nearest is ${nearest(name, FORMAT_NAMES)}; the formats are ${FORMAT_NAMES.join(", ")}.`,
  );
}
