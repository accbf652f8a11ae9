import { z } from "zod";
import { messageOf } from "../errors.ts";
import { OutcomeRules } from "./outcome.ts";
import { age, duration, oneOrMany, size, text } from "./values.ts";

/** A regular expression, bare or as `/…/i`. Python's `(?i)` is taken too. */
export function patternOf(written: string): RegExp {
  const slashed = /^\/(.+)\/([gimsu]*)$/s.exec(written);
  const inline = /^\(\?([ims]+)\)(.+)$/s.exec(written);
  const source = slashed?.[1] ?? inline?.[2] ?? written;
  // Without the flag, \p{L} would match those four characters.
  const unicode = /\\p\{/i.test(source) ? "u" : "";
  return new RegExp(source, [...new Set(`g${unicode}${slashed?.[2] ?? inline?.[1] ?? ""}`)].join(""));
}

const pattern = text.max(2000).superRefine((written, context) => {
  try {
    if (patternOf(written).test(""))
      context.addIssue({ code: "custom", message: "matches empty text; write + for *, so that it needs a character" });
  } catch (error) {
    // The engine's message starts with the pattern, which may be a secret.
    const cause = messageOf(error).split(": ").at(-1);
    context.addIssue({ code: "custom", message: `is not a JavaScript regular expression (${cause})` });
  }
});

const MB = 2 ** 20;

const Limits = z.strictObject({
  request: size(256).optional().describe("The largest request, also when unpacked. Default: 32MB."),
  requestsPerSecond: z.int().min(1).optional().describe("Of spans and outcomes together. Default: 5000."),
  bytesPerSecond: size(10_240).optional().describe("Of spans and outcomes together, unpacked. Default: 100MB."),
});

export const Traces = z.strictObject({
  command: text.optional().describe("Run before mining. It prints the traces that are new since RATCHET_SINCE."),
  timeout: duration.optional().describe("How long that command may run. Default: 10m."),
  redact: oneOrMany(pattern)
    .optional()
    .describe("Regular expressions for what is redacted besides keys, e-mail addresses, phone and card numbers."),
  outcome: OutcomeRules.optional().describe("How scores and feedback decide whether a trace passed."),
  keep: age.optional().describe("A trace is removed this long after it was stored, such as 30d. Default: never."),
  limits: Limits.optional().describe("How much `serve` takes from deployed agents."),
  proxy: z
    .boolean()
    .optional()
    .describe("Lets deployed agents call the configured models through `serve`, with its key, and records the calls."),
});
export type TracesConfig = z.output<typeof Traces>;

export const pullTimeout = ({ timeout = 600_000 }: TracesConfig) => timeout;

export const ingestLimits = ({ limits }: TracesConfig) => ({
  request: limits?.request ?? 32 * MB,
  requestsPerSecond: limits?.requestsPerSecond ?? 5000,
  bytesPerSecond: limits?.bytesPerSecond ?? 100 * MB,
});
