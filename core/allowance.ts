import type { Amount } from "./budget.ts";
import type { Config } from "./config.ts";
import { count, usd } from "./format.ts";

export const PERIODS = ["perDay", "perMonth"] as const;
export type Period = (typeof PERIODS)[number];
const LIMITS = ["usd", "trials"] as const;
type Limit = (typeof LIMITS)[number];
export type Capped = Partial<Record<Limit, Period>>;
export type PeriodSpend = Record<Period, Record<Limit, number>>;

const QUARTER_HOUR = 15 * 60_000;

/** The instant at which the calendar day or month of `now` began in a time zone. */
export function periodStart(period: Period, now: Date, timeZone: string): Date {
  // This spares `status` the loading of the time zones.
  if (timeZone === "UTC") return new Date(now.toISOString().slice(0, period === "perDay" ? 10 : 7));
  const day = period === "perDay" ? "numeric" : undefined;
  const { format } = new Intl.DateTimeFormat("en", { timeZone, month: "numeric", day });
  // Every zone's midnight falls on a quarter of an hour, also where the clocks change at midnight.
  let inside = Math.floor(now.getTime() / QUARTER_HOUR);
  for (let step = 4096; step >= 1; step /= 2) {
    if (format((inside - step) * QUARTER_HOUR) === format(now)) inside -= step;
  }
  return new Date(inside * QUARTER_HOUR);
}

/** A cycle's budget, lowered to what the day and the month have left. */
export function allowance(configured: Config["budget"], spent: PeriodSpend) {
  const budget = { ...configured };
  const capped: Capped = {};
  for (const limit of LIMITS) {
    for (const period of PERIODS) {
      const left = Math.max(0, (configured[period]?.[limit] ?? Number.POSITIVE_INFINITY) - spent[period][limit]);
      if (left >= (budget[limit] ?? Number.POSITIVE_INFINITY)) continue;
      budget[limit] = left;
      capped[limit] = period;
    }
  }
  return { budget, capped };
}

export const amountText = (limit: Limit, amount: number) => (limit === "usd" ? usd(amount) : count(amount, "trial"));

/** Why what is left cannot pay for the smallest useful cycle. `lasting` says that the whole period's budget cannot. */
export function periodShortfall({ budget, capped }: ReturnType<typeof allowance>, least: Amount) {
  for (const limit of LIMITS) {
    const [period, left = 0] = [capped[limit], budget[limit]];
    if (!period || (left > 0 && left >= least[limit])) continue;
    const whole = budget[period]?.[limit] ?? 0;
    const key = `budget.${period}.${limit}`;
    const needs = least[limit] > 0 ? `, and a cycle may need ${amountText(limit, least[limit])}` : "";
    const lasting = whole < least[limit];
    const reason = lasting
      ? `${key} is ${amountText(limit, whole)}${needs}. Raise it in the config.`
      : `${key} has ${amountText(limit, left)} left of ${amountText(limit, whole)}${needs}. Wait until ${period === "perDay" ? "tomorrow" : "next month"}, or raise it in the config.`;
    return { reason, lasting };
  }
  return undefined;
}

/** Names the day's or the month's limit in a reason that names the cycle's, where that is what it stood for. */
export function namingPeriods(reason: string, capped: Capped = {}): string {
  return reason.replace(/\bbudget\.(usd|trials) (was reached|is )/g, (whole, limit: Limit, verb: string) =>
    capped[limit] ? `${verb === "is " ? "What is left of " : ""}budget.${capped[limit]}.${limit} ${verb}` : whole,
  );
}
