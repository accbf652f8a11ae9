import { diffArrays } from "diff";

/** Old lines `[start, end)` give way to new lines `[newStart, newEnd)`. */
export interface Span {
  start: number;
  end: number;
  newStart: number;
  newEnd: number;
}

export type LineEnding = "\n" | "\r\n";

/** Each line keeps its ending, so joining them gives the text back. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function withoutEnding(line: string): string {
  return line.endsWith("\n") ? line.slice(0, line.endsWith("\r\n") ? -2 : -1) : line;
}

/** The ending that most lines have. */
export function endingOf(text: string): LineEnding {
  return (text.split("\r\n").length - 1) * 2 > text.split("\n").length - 1 ? "\r\n" : "\n";
}

export function withEndings(text: string, ending: LineEnding): string {
  return text.replace(/\r?\n/g, ending);
}

// A diff costs up to lines × edits. Steps are counted, not seconds, so every machine gives the same answer.
const MAX_STEPS = 100_000_000;
const MAX_EDITS = 1500;

/** The stretches that differ, in order. Lines that are too shuffled to align count as one stretch. */
export function changedSpans(before: string[], after: string[]): Span[] {
  const spans: Span[] = [];
  let [start, newStart] = [0, 0];
  const ends: [number, number] = [before.length, after.length];
  for (const [end, newEnd] of [...commonLines(before, after), ends]) {
    if (end > start || newEnd > newStart) spans.push({ start, end, newStart, newEnd });
    [start, newStart] = [end + 1, newEnd + 1];
  }
  return spans;
}

function* commonLines(before: string[], after: string[]): Generator<[number, number]> {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  for (; head < shorter && before[head] === after[head]; head++) yield [head, head];
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  // A line that only one side has can never match, and leaving it out makes a rewrite cheap.
  const candidates = (lines: string[], other: string[]) => {
    const known = new Set(other);
    return lines
      .slice(head, lines.length - tail)
      .map((text, index) => ({ text, at: head + index }))
      .filter(({ text }) => known.has(text));
  };
  const [left, right] = [candidates(before, after), candidates(after, before)];
  const parts = diffArrays(left, right, {
    comparator: (a, b) => a.text === b.text,
    maxEditLength: Math.min(MAX_EDITS, Math.ceil(MAX_STEPS / (left.length + right.length + 1))),
  });
  let next = 0;
  for (const part of parts ?? []) {
    if (part.added) continue;
    for (const line of part.value) {
      const old = left[next++];
      if (old && !part.removed) yield [old.at, line.at];
    }
  }
  for (; tail > 0; tail--) yield [before.length - tail, after.length - tail];
}
