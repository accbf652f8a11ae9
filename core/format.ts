import prettyMs from "pretty-ms";
import type { Score } from "./stats.ts";

export const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

export const points = (gain: number) => `${gain < 0 ? "−" : "+"}${Math.abs(gain * 100).toFixed(1)} points`;

// The first use of `Intl` takes as long as all else that a quick command does, so the usual numbers do without it.

export const grouped = (n: number) =>
  Number.isSafeInteger(n) ? String(n).replace(/\B(?=(\d{3})+$)/g, ",") : n.toLocaleString("en-US");

export function usd(amount: number): string {
  if (amount === 0 || amount >= 0.1) return `$${amount.toFixed(2)}`;
  // The nudge rounds a half up where its binary form lies just below.
  if (amount >= 1e-6) return `$${Number((amount * (1 + 1e-12)).toPrecision(2))}`;
  return `$${amount.toLocaleString("en-US", { maximumSignificantDigits: 2 })}`;
}

export const duration = (ms: number) => prettyMs(ms, { secondsDecimalDigits: 0, unitCount: 2 });

export const count = (n: number, noun: string, plural = `${noun}s`) => `${grouped(n)} ${n === 1 ? noun : plural}`;

export const range = ([low = 0, high = 1]: readonly number[]) =>
  `${(low * 100).toFixed(0)}–${(high * 100).toFixed(0)}%`;

export const scoreText = (score: Score) =>
  `${percent(score.score)} on ${count(score.cases, `${score.split} case`)} (95% interval ${range(score.interval)})`;

export const changeText = (before: Score, after: Score) =>
  `${percent(before.score)} → ${percent(after.score)} on ${count(after.cases, `${after.split} case`)} ` +
  `(95% intervals ${range(before.interval)} and ${range(after.interval)})`;

/** Shortens text to about `most` characters, and keeps both of its ends. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  const head = Math.ceil(most * 0.6);
  // Half of a surrogate pair is not text, and some providers refuse it.
  return `${text.slice(0, head).replace(/[\ud800-\udbff]$/, "")} […] ${text.slice(head - most).replace(/^[\udc00-\udfff]/, "")}`;
}

export const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

export function bytesText(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}
