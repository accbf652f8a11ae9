import { count, duration, usd } from "../../core/format.ts";
import type { Spend } from "../../core/records.ts";

/** Dollars show only where a price is known: `$0.00` would claim that an unpriced model is free. */
export function spendText(spend: Spend): string {
  const tokens = spend.inputTokens + spend.outputTokens;
  const parts = [
    count(spend.trials, "trial"),
    tokens > 0 && count(tokens, "token"),
    spend.usd > 0 && usd(spend.usd),
    duration(spend.ms),
  ];
  return parts.filter(Boolean).join(", ");
}
