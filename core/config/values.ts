import parseDuration from "parse-duration";
import { z } from "zod";

export const text = z.string().trim().min(1);
export const oneOrMany = <T extends z.ZodType>(item: T) =>
  z.union([item, z.array(item).min(1)]).transform((value) => (Array.isArray(value) ? value : [value]) as z.output<T>[]);

/** A longer timer overflows and fires at once. */
const LONGEST_MS = 24 * 86_400_000;

/** parse-duration skips what it does not know, so each part is checked on its own. */
function millisecondsOf(written: string): number {
  if (/^[\d.]+$/.test(written)) return Number(written) * 1000;
  return written
    .split(/(?<=[a-z])\s*(?=\d)/i)
    .map(
      (part) =>
        (/^\d+(\.\d+)?\s*[a-z]+$/i.test(part) && parseDuration(part)) || (/^0+\s*[a-z]+$/i.test(part) ? 0 : NaN),
    )
    .reduce((sum, ms) => sum + ms);
}

/** `90s`, `2h`, `1h 30m` or a number of seconds, as milliseconds. */
export const duration = z.union([z.number(), z.string()]).transform((value, context) => {
  const ms = millisecondsOf(String(value).trim());
  if (ms > 0 && ms <= LONGEST_MS) return Math.ceil(ms);
  context.addIssue({ code: "custom", message: "must be a duration such as 90s, 5m or 2h, and at most 24 days" });
  return z.NEVER;
});

const MB = 2 ** 20;
const HOUR_MS = 3_600_000;

/** As bytes. */
export const size = (mostMb = Infinity) =>
  z.string().transform((written, context) => {
    const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)\s*([kmgt])i?b?$/i.exec(written.trim()) ?? [];
    const bytes = Math.round(Number(amount) * 1024 ** ("kmgt".indexOf(unit.toLowerCase()) + 1));
    if (bytes >= 1024 && bytes <= mostMb * MB) return bytes;
    const range = mostMb === Infinity ? "and at least 1KB" : `from 1KB to ${mostMb}MB`;
    context.addIssue({ code: "custom", message: `must be a size such as 64MB, ${range}` });
    return z.NEVER;
  });

/** Longer than a `duration` may be. It needs its unit, since a bare 30 could be meant as days. */
export const age = z.string().transform((written, context) => {
  const ms = /^\d+(\.\d+)?\s*[a-z]+$/i.test(written.trim()) ? (parseDuration(written) ?? 0) : 0;
  // 3m is three minutes, and may be meant as months.
  if (ms >= HOUR_MS) return ms;
  context.addIssue({ code: "custom", message: "must be an age such as 12h, 30d or 1y, and at least an hour" });
  return z.NEVER;
});
