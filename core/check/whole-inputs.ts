import { areClose, between, mapsTo, standsAlone } from "./short-inputs.ts";
import { indexText, inReadingOrder, nearest, type Place, type Source, type TextIndex, textAt } from "./text-index.ts";
import { hasLetters, tokensOf, wordCount } from "./tokens.ts";

export interface CaseText {
  input: string;
  expected?: string;
}

/** A `mention` is too little to reject a patch for, and enough to keep it from a proposer. */
export type Kind = "pair" | "list" | "input" | "run" | "mention";

export interface Copy<T> {
  of: T;
  kind: Kind;
  path: string;
}

const LONG_INPUT_WORDS = 6;
export const QUOTED_INPUT_WORDS = 5;
const MENTION_WORDS = 3;
const LIST_LENGTH = 5;

interface Hit<T> {
  of: T;
  places: Place[];
}

/** The cases whose whole input stands in the sources in a way that is no accident. */
export function wholeInputs<T extends CaseText>(sources: Source[], cases: T[]): Copy<T>[] {
  const [words, tokens] = [indexText(sources, "words"), indexText(sources, "tokens")];
  const findAnswer = answerFinder(tokens);
  const copies: Copy<T>[] = [];
  const answered: Hit<T>[] = [];
  for (const of of cases) {
    const inputWords = tokensOf(of.input, "words");
    if (!inputWords.every(words.has)) continue;
    const length = wordCount(of.input);
    const isLong = length >= LONG_INPUT_WORDS;
    const places = isLong ? words.find(inputWords) : tokens.find(tokensOf(of.input, "tokens"));
    if (places.length === 0) continue;

    const answers = answersTo(of, findAnswer);
    const note = (kind: Kind, holds: (place: Place) => boolean) => {
      const place = places.find(holds);
      if (place) copies.push({ of, kind, path: place.source.path });
    };
    note("pair", (place) =>
      nearest(answers, place).some(
        (answer) => isSeparate(place, answer) && (isLong ? areClose(place, answer) : mapsTo(place, answer, of.input)),
      ),
    );
    note("input", () => isLong);
    note(
      "mention",
      (place) => length >= QUOTED_INPUT_WORDS || (length >= MENTION_WORDS && standsAlone(place, of.input)),
    );
    answered.push({ of, places: places.filter((place) => answers.some((answer) => isSeparate(place, answer))) });
  }
  return [...copies, ...listed(answered)];
}

/** Many cases share one label, so each answer is looked up once. */
function answerFinder(tokens: TextIndex): (answer: string) => Place[] {
  const known = new Map<string, Place[]>();
  return (answer) => {
    const places = known.get(answer) ?? tokens.find(tokensOf(answer, "tokens"));
    known.set(answer, places);
    return places;
  };
}

function answersTo({ input, expected = "" }: CaseText, find: (answer: string) => Place[]): Place[] {
  const places = find(expected);
  // When only the capitals differ, as in apple → APPLE, the word said twice is not yet the answer.
  if (tokensOf(expected, "tokens").join(" ") !== tokensOf(input, "tokens").join(" ")) return places;
  return places.filter((place) => expected.includes(textAt(place)));
}

/** An input that is spelled like its answer, such as the name of a label, gives nothing away. */
function isSeparate(input: Place, answer: Place): boolean {
  const overlaps = input.source === answer.source && input.start < answer.end && answer.start < input.end;
  return !overlaps && textAt(input) !== textAt(answer);
}

/** Parallel lists: many inputs, each a string of its own or one right after another, with their answers elsewhere. */
function listed<T extends CaseText>(hits: Hit<T>[]): Copy<T>[] {
  const found = hits.flatMap(({ of, places }) => places.map((place) => ({ of, place })));
  const members = found.filter(({ of, place }) => standsAlone(place, of.input));
  const isList = (items: typeof found) =>
    new Set(items.map(({ place }) => textAt(place).toLowerCase())).size >= LIST_LENGTH;

  const rows: (typeof found)[] = [];
  for (const item of found.filter(({ of }) => hasLetters(of.input)).sort((a, b) => inReadingOrder(a.place, b.place))) {
    const row = rows.at(-1);
    const last = row?.at(-1)?.place;
    if (last && (inReadingOrder(last, item.place) === 0 || between(last, item.place, 0) !== undefined)) row?.push(item);
    else rows.push([item]);
  }
  const all = [...members, ...rows.filter(isList).flat()];
  return isList(all) ? all.map(({ of, place }) => ({ of, kind: "list", path: place.source.path })) : [];
}
