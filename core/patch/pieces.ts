import { diffArrays } from "diff";
import { distance } from "fastest-levenshtein";
import { changedSpans, type Span, withoutEnding } from "./lines.ts";

/** Base lines `[start, end)` become `lines`. An insertion has `start === end`. */
export interface Piece {
  start: number;
  end: number;
  lines: string[];
}

/** One side's changes, cut as small as they can be, so that a conflict takes no more lines than it must. */
export function piecesOf(base: string[], side: string[]): Piece[] {
  const [before, after] = [base.map(withoutEnding), side.map(withoutEnding)];
  return slideDown(changedSpans(before, after), before, after)
    .flatMap((span) => pairSimilarLines(span, before, after))
    .flatMap(({ start, end, newStart, newEnd }) => {
      const lines = side.slice(newStart, newEnd);
      if (lines.length > 0 && lines.length !== end - start) return [{ start, end, lines }];
      return base
        .slice(start, end)
        .map((_, i) => ({ start: start + i, end: start + i + 1, lines: lines.slice(i, i + 1) }));
    });
}

/** Among repeated lines one change has several spellings. Both sides must pick the same one. */
function slideDown(spans: Span[], before: string[], after: string[]): Span[] {
  let lastEnd = before.length;
  for (const span of spans.toReversed()) {
    const canSlide = () =>
      span.start === span.end
        ? after[span.newStart] === after[span.newEnd]
        : span.newStart === span.newEnd && before[span.start] === before[span.end];
    while (span.end < lastEnd && canSlide()) {
      span.start++;
      span.end++;
      span.newStart++;
      span.newEnd++;
    }
    // One common line stays between two spans, so that no two insertions share a place.
    lastEnd = span.start - 1;
  }
  return spans;
}

const MAX_PAIRS = 400;
const COMPARED_CHARACTERS = 200;

/** Tells an edited line from the lines that were added or removed beside it. */
function pairSimilarLines(span: Span, before: string[], after: string[]): Span[] {
  const pairs = (span.end - span.start) * (span.newEnd - span.newStart);
  if (pairs <= 1 || pairs > MAX_PAIRS) return [span];
  const clip = (line: string) => line.trim().slice(0, COMPARED_CHARACTERS);
  const parts = diffArrays(
    before.slice(span.start, span.end).map(clip),
    after.slice(span.newStart, span.newEnd).map(clip),
    {
      comparator: (a, b) =>
        a !== "" && b !== "" && (b.startsWith(a) || distance(a, b) * 2 < Math.max(a.length, b.length)),
    },
  );
  const spans: Span[] = [];
  let open = { ...span, end: span.start, newEnd: span.newStart };
  for (const { added, removed, count } of parts) {
    if (added) open.newEnd += count;
    else if (removed) open.end += count;
    else {
      const [end, newEnd] = [open.end + count, open.newEnd + count];
      spans.push(open, { start: open.end, end, newStart: open.newEnd, newEnd });
      open = { start: end, end, newStart: newEnd, newEnd };
    }
  }
  return [...spans, open];
}
