import { digest } from "./case-hash.ts";
import type { Trace } from "./trace.ts";

// What stands in the store for a trial's trace once `gc` has pruned it. It is a trace, so every reader can take it.

const emptied = (pruned: Trace["pruned"]): Trace => ({ pruned, input: "", calls: [], output: "(pruned)", stderr: "" });

/** `stored` is a trace's JSON, and `now` is in milliseconds since 1970. */
export const stubFor = (stored: string, now: number) =>
  JSON.stringify(emptied({ on: new Date(now).toISOString().slice(0, 10), digest: digest(stored) }));

/** Every stub is this long, so a trace of this length or less has been pruned, or is not worth it. */
export const STUB_BYTES = stubFor("", 0).length;

const STUB_START = /^\{"pruned":\{"on":"([\d-]{10})","digest":"([\da-f]+)"/;

/** The digest in a stub. A trace that only claims to be one has none, so no text can hide behind it. */
export function digestLeftIn(stored: string): string | undefined {
  const [, on, was] = STUB_START.exec(stored) ?? [];
  return on && was && stored === JSON.stringify(emptied({ on, digest: was })) ? was : undefined;
}

export const prunedNote = (on: string) => `This trial's trace was pruned by ratchet gc on ${on}. Its result is kept.`;

export const WHY_GONE =
  "An imported trace is deleted once it is older than `traces.keep`, or when `ratchet gc` prunes it; what was quoted from it stays.";
