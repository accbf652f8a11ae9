import { Cron } from "croner";
import parseDuration from "parse-duration";
import { InputError, messageOf } from "./errors.ts";

const NICKNAMES = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
]);
const NAMES = /jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat/gi;
const EXAMPLES = 'Write five fields, such as "0 2 * * *" for 02:00 every day, or @daily, or "@every 6h".';

/** A fixed interval, or expressions of seven fields, from second to year, any of which may match. */
export type Timing = { everyMs: number } | { expressions: string[] };

export function parseCron(written: string): Timing {
  const refuse = (why: string) => new InputError(`${JSON.stringify(written.slice(0, 80))} ${why}. ${EXAMPLES}`);
  const text = written.trim().toLowerCase();
  if (text.startsWith("@every")) {
    const length = text.slice("@every".length).trim();
    const everyMs = (/^(\d+\s*[a-z]+\s*)+$/.test(length) && parseDuration(length)) || 0;
    if (everyMs < 1000 || everyMs % 1000) throw refuse("is not an interval of whole seconds");
    return { everyMs };
  }
  // Temporal refuses a range that ends on day 0, and a step with nothing before it.
  const given = (NICKNAMES.get(text) ?? text)
    .replaceAll("?", "*")
    .replace(/(?<!sun)-sun/g, "-7")
    .replace(/(?<=^|[\s,])\//g, "*/")
    .split(/\s+/);
  if (given.length < 5 || given.length > 7 || text.length > 500) throw refuse("is not a cron expression");
  if (!/^[\d*,/ -]*$/.test(given.join(" ").replace(NAMES, "")))
    throw refuse("may hold only numbers, names of days and months, and * , - /");
  const fields = [...(given.length === 5 ? ["0"] : []), ...given, ...(given.length < 7 ? ["*"] : [])];
  // Given both a day of the month and a day of the week, cron runs on either, and Temporal only on both.
  const either = fields[3]?.[0] !== "*" && fields[5]?.[0] !== "*";
  const expressions = (either ? [3, 5] : [-1]).map((open) =>
    fields.map((field, index) => (index === open ? "*" : field)).join(" "),
  );
  try {
    if (nextRuns({ expressions }, "UTC", new Date(), 1).length) return { expressions };
  } catch (error) {
    throw refuse(`is not a cron expression (${messageOf(error).replace(/^CronPattern: |\.$/g, "")})`);
  }
  throw refuse("never comes round");
}

export function nextRuns(timing: Timing, timezone: string, after: Date, count: number): Date[] {
  if ("everyMs" in timing) {
    const last = Math.floor(after.getTime() / timing.everyMs);
    return Array.from({ length: count }, (_, index) => new Date((last + index + 1) * timing.everyMs));
  }
  const zone = timezone === "UTC" ? { utcOffset: 0 } : { timezone };
  const times = timing.expressions.flatMap((expression) =>
    new Cron(expression, { ...zone, domAndDow: true, sloppyRanges: true }).nextRuns(count, after).map(Number),
  );
  return [...new Set(times)]
    .sort((a, b) => a - b)
    .slice(0, count)
    .map((time) => new Date(time));
}

/** The zone in the letter case that Temporal knows it by. */
export function parseTimezone(written: string): string {
  if (written === "UTC") return written;
  try {
    const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: written }).resolvedOptions();
    // For some zones the runtime answers with an old name, which a server may no longer have.
    const renamed = timeZone.toLowerCase() !== written.toLowerCase() && /^[A-Z][a-z]+\/[A-Z]/.test(written);
    if (/^[A-Z]/.test(timeZone)) return renamed ? written : timeZone;
  } catch {}
  throw new InputError(
    `${JSON.stringify(written.slice(0, 80))} is not a time zone. Give an IANA name, such as Europe/Paris or UTC.`,
  );
}
