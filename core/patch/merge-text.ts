import { endingOf, splitLines, withEndings, withoutEnding } from "./lines.ts";
import { type Piece, piecesOf } from "./pieces.ts";

const BOM = "\uFEFF";

export function linesOf(text: string): string[] {
  return splitLines(text.startsWith(BOM) ? text.slice(1) : text);
}

/** Whether all lines of `part` stand in `whole`, in order. */
export function containsLines(whole: string[], part: string[]): boolean {
  const wanted = part.map(withoutEnding);
  let found = 0;
  for (const line of whole) if (withoutEnding(line) === wanted[found]) found++;
  return found === wanted.length;
}

/** Merges line by line. Line endings, the final newline and the BOM are each merged as a setting of the file. */
export function mergeText(base: string, ours: string, theirs: string): { text: string; conflict: boolean } {
  const setting = <T>(of: (text: string) => T) => of(of(theirs) === of(base) ? ours : theirs);
  const baseLines = linesOf(base);
  const { pieces, conflict } = combine(piecesOf(baseLines, linesOf(ours)), piecesOf(baseLines, linesOf(theirs)));

  const stretches: string[][] = [];
  let next = 0;
  for (const piece of pieces) {
    stretches.push(baseLines.slice(next, piece.start), piece.lines);
    next = piece.end;
  }
  const ending = setting(endingOf);
  const lines = [...stretches, baseLines.slice(next)].flat();
  let text = lines.map((line) => (line.endsWith("\n") ? line : line + ending)).join("");
  // A file of mixed endings stays mixed, unless a side converted it.
  if ([base, ours, theirs].some((side) => endingOf(side) !== ending)) text = withEndings(text, ending);
  if (setting((side) => side !== "" && !side.endsWith("\n"))) text = withoutEnding(text);
  return { text: (setting((side) => side.startsWith(BOM)) ? BOM : "") + text, conflict };
}

function combine(ourPieces: Piece[], theirPieces: Piece[]): { pieces: Piece[]; conflict: boolean } {
  const [ours, theirs] = [byPlace(ourPieces), byPlace(theirPieces)];
  const kept = new Set([...ourPieces, ...theirPieces]);
  let conflict = [...theirs.insertions.keys()].some((at) => ours.removesAround(at));

  for (const piece of ourPieces) {
    const rivals = theirs.overlapping(piece);
    const twin = rivals.find(({ start, end }) => start === piece.start && end === piece.end);
    const isInsertion = piece.start === piece.end;
    // Every text contains a deletion's no lines, but only another deletion agrees with it.
    const comparable = twin && (twin.lines.length === 0) === (piece.lines.length === 0);
    if (comparable && containsLines(twin.lines, piece.lines)) kept.delete(piece);
    else if (comparable && containsLines(piece.lines, twin.lines)) kept.delete(twin);
    else if (isInsertion ? theirs.removesAround(piece.start) : rivals.length > 0) {
      kept.delete(piece);
      conflict = true;
    }
  }
  for (const piece of ours.insertions.values()) if (repeatsNeighbour(piece, theirs.lines, kept)) kept.delete(piece);
  for (const piece of theirs.insertions.values()) if (repeatsNeighbour(piece, ours.lines, kept)) kept.delete(piece);
  // The sort is stable, so of two insertions at one place ours comes first.
  return { pieces: [...kept].sort((a, b) => a.start - b.start || a.end - b.end), conflict };
}

function byPlace(pieces: Piece[]) {
  const insertions = new Map<number, Piece>();
  const lines = new Map<number, Piece>();
  for (const piece of pieces) {
    if (piece.start === piece.end) insertions.set(piece.start, piece);
    for (let at = piece.start; at < piece.end; at++) lines.set(at, piece);
  }
  return {
    insertions,
    lines,
    overlapping({ start, end }: Piece): Piece[] {
      const found = [start === end ? insertions.get(start) : lines.get(start)];
      for (let at = start + 1; at < end; at++) found.push(insertions.get(at), lines.get(at));
      return found.filter((piece) => piece !== undefined);
    },
    /** Whether the place between two lines is gone: both were deleted, or rewritten together. */
    removesAround(at: number): boolean {
      const [above, below] = [lines.get(at - 1), lines.get(at)];
      return above !== undefined && (above === below || (above.lines.length === 0 && below?.lines.length === 0));
    },
  };
}

/** Whether the other side made this insertion too, as the edge of a rewrite next to it. */
function repeatsNeighbour({ start, lines }: Piece, other: Map<number, Piece>, kept: Set<Piece>): boolean {
  const grown = (piece: Piece | undefined) =>
    piece && kept.has(piece) && piece.lines.length > piece.end - piece.start ? piece.lines : [];
  const edges = [grown(other.get(start - 1)).slice(-lines.length), grown(other.get(start)).slice(0, lines.length)];
  return edges.some((edge) => containsLines(edge, lines));
}
