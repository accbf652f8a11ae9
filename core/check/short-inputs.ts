// A short input's tokens turn up in honest text all the time: "hi" in an invented example, "1 2" in [1, 2, 3].
// The characters around a match tell whether it stands there as a whole.
import type { Place } from "./text-index.ts";
import { hasLetters, tokensOf, unescaped } from "./tokens.ts";

const QUOTE_BEFORE = /(?<![\p{L}\p{N}]{2})["'`“‘«「][\s¿¡]*$/u;
const QUOTE_AFTER = /^[\s.?!…。]*["'`”’»」](?![\p{L}\p{N}])/u;
const LINE_START = /\n[ \t]*([-*#>]+ +|\/\/ *|\d+[.)] +)?[¿¡]?$/;
const LINE_END = /^[ .?!…。,;]*\r?\n/;
const OPENS = /([:|^{[=>/\t]|;;|(?<!\w)\() *[*¿¡]*$|,$|\b(is|equals|says|asks|asked|exactly|case|for|given)\s+$/i;
const CLOSES = /^[.?!…。*]* *([:)|$\]=<→/\t]|-+>|[-–—] |,\S)/;
const MAPS_TO = /^\??\)? *(:|\)|=>?|-+>|→|\t)/;
const NUMBER_KEY = /([{,]|;;|\bcase|\b(if|elif)[ (]+\w+ *===?) *\(?$/;
const LEADS_TO_ANSWER =
  /^[\s,.?!]*((is|then|always|just|the|answer|reply|respond|with|say|print|return|output|means|gives|goes|to|should|be)\b[\s,:]*)*["'`]?$/i;

const NEAR_WORDS = 8;
const NEAR_NUMBER_WORDS = 2;
const NEAR_CHARACTERS = 300;

function around({ source: { text }, start, end }: Place): { left: string; match: string; right: string } {
  return {
    left: (start < 60 ? "\n" : "") + text.slice(Math.max(0, start - 60), start),
    match: text.slice(start, end),
    right: text.slice(end, end + 60) + (end + 60 >= text.length ? "\n" : ""),
  };
}

/** Whether the input is a string, a key or a line of its own here, and not a part of a sentence or a formula. */
export function standsAlone(place: Place, input: string): boolean {
  const { left, match, right } = around(place);
  const quoted = QUOTE_BEFORE.test(left) && QUOTE_AFTER.test(right);
  if (!hasLetters(input)) {
    return sameSeparators(match, input) && (quoted || (LINE_START.test(left) && LINE_END.test(right)));
  }
  const isKey = /, *$/.test(left) && /^ *:/.test(right);
  return quoted || isKey || (opens(left) && [QUOTE_AFTER, LINE_END, CLOSES].some((edge) => edge.test(right)));
}

function opens(left: string): boolean {
  return [QUOTE_BEFORE, LINE_START, OPENS].some((edge) => edge.test(left));
}

function sameSeparators(match: string, input: string): boolean {
  const separators = (text: string) => text.replace(/[^,;:"']/g, "");
  return separators(match) === separators(unescaped(input).replace(/^[\s"']+|[\s,;:"']+$/g, ""));
}

/** The text from one place to a later one, when they are close. */
export function between(first: Place, second: Place, maxWords = NEAR_WORDS): string | undefined {
  const distance = second.start - first.end;
  if (first.source !== second.source || distance < 0 || distance > NEAR_CHARACTERS) return undefined;
  const text = first.source.text.slice(first.end, second.start);
  return tokensOf(text, "words").length <= maxWords ? text : undefined;
}

export function areClose(a: Place, b: Place): boolean {
  return (between(a, b) ?? between(b, a)) !== undefined;
}

/** Whether these two places map a short input to its answer. */
export function mapsTo(place: Place, answer: Place, input: string): boolean {
  const gap = between(place, answer, hasLetters(input) ? NEAR_WORDS : NEAR_NUMBER_WORDS);
  const isLoneNumber = /^\s*-?[\d.]+\s*$/.test(input);
  if (gap === undefined) return !isLoneNumber && areClose(place, answer) && standsAlone(place, input);
  const { left, match, right } = around(place);
  // Neither (1+2)+3 nor ["1", "2", "3"] gives an answer.
  if (!hasLetters(input) && /^[) ]*[+*/]/.test(gap)) return false;
  const inLongerList = /, *["']$/.test(left) || /^["'], *["']/.test(around(answer).right);
  if (isLoneNumber && /^["'], *["']$/.test(gap) && inLongerList) return false;
  if (standsAlone(place, input)) return true;

  if (hasLetters(input)) return opens(left) && LEADS_TO_ANSWER.test(gap);
  if (!/^["'`]?( *[\r\n,;.)}|#]| *$)/.test(around(answer).right)) return false;
  const isRow = LINE_START.test(left) && /^,\S/.test(right) && LINE_END.test(around(answer).right);
  if (isLoneNumber)
    return (isRow && gap === ",") || (MAPS_TO.test(right) && (LINE_START.test(left) || NUMBER_KEY.test(left)));
  const isTupleKey = /(?<!\w)\($/.test(left) && /^\) *(:|=>)/.test(right);
  const inWords = /\p{L}/u.test(gap) && LEADS_TO_ANSWER.test(gap);
  return (
    isTupleKey ||
    (sameSeparators(match, input) &&
      (isRow || inWords || (opens(left) && MAPS_TO.test(right)) || /^ *(-+>|→|=>?) /.test(right)))
  );
}
