import { compareText } from "../hash.ts";
import type { Tree } from "../tree.ts";
import { type Grain, patternFor, unescaped } from "./tokens.ts";

export interface Source {
  path: string;
  text: string;
}

/** The characters `[start, end)` of a source. */
export interface Place {
  source: Source;
  start: number;
  end: number;
}

export interface TextIndex {
  has(token: string): boolean;
  /** Every place where these tokens follow one another, in reading order. */
  find(tokens: string[]): Place[];
}

export function sourcesOf(tree: Tree, paths: string[]): Source[] {
  return paths.toSorted(compareText).flatMap((path) => {
    const content = tree.get(path)?.content;
    return content ? [{ path, text: unescaped(content.toString()) }] : [];
  });
}

/** The files are indexed and the cases looked up, because most cases then fail on their first few words. */
export function indexText(sources: Source[], grain: Grain): TextIndex {
  const all: (Place & { text: string })[] = [];
  const positions = new Map<string, number[]>();
  for (const source of sources) {
    for (const match of source.text.matchAll(patternFor(source.text, grain))) {
      const text = match[0].toLowerCase();
      if (!positions.has(text)) positions.set(text, []);
      positions.get(text)?.push(all.length);
      all.push({ text, source, start: match.index, end: match.index + match[0].length });
    }
  }
  return {
    has: (token) => positions.has(token),
    find(tokens) {
      let rarest: { offset: number; at: number[] } | undefined;
      for (const [offset, token] of tokens.entries()) {
        const at = positions.get(token);
        if (!at) return [];
        if (!rarest || at.length < rarest.at.length) rarest = { offset, at };
      }
      const places: Place[] = [];
      for (const at of rarest?.at ?? []) {
        const from = at - (rarest?.offset ?? 0);
        if (!tokens.every((token, i) => all[from + i]?.text === token)) continue;
        const [first, last] = [all[from], all[from + tokens.length - 1]];
        if (first && first.source === last?.source)
          places.push({ source: first.source, start: first.start, end: last.end });
      }
      return places;
    },
  };
}

export function textAt({ source, start, end }: Place): string {
  return source.text.slice(start, end);
}

export function inReadingOrder(a: Place, b: Place): number {
  return compareText(a.source.path, b.source.path) || a.start - b.start;
}

/** Of places in reading order, the few on either side of `place`. */
export function nearest(places: Place[], place: Place): Place[] {
  let [low, high] = [0, places.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (inReadingOrder(places[middle] as Place, place) < 0) low = middle + 1;
    else high = middle;
  }
  return places.slice(Math.max(0, low - 2), low + 8);
}
