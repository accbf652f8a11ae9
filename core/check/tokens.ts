/** Scripts that put no spaces between words. Each of their characters is a token. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const WORD = String.raw`\d+\.\d+|${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}_])+`;
const SYMBOL = String.raw`(?!\x60)[\p{S}\-*/%&#@()[\]{}]`;

/** Long passages are compared by words alone, which sees through comment marks and strings joined with `+`. */
export type Grain = "words" | "tokens";

const PATTERNS = { words: new RegExp(WORD, "gu"), tokens: new RegExp(`${WORD}|${SYMBOL}`, "gu") };
// The same for ASCII, which is most text, at several times the speed.
const ASCII_PATTERNS = { words: /\d+\.\d+|\w+/g, tokens: /\d+\.\d+|\w+|[$+<=>^|~\-*/%&#@()[\]{}]/g };
const NOT_ASCII = /[\u0080-\uffff]/;
const UNSPACED_CHARACTERS = new RegExp(UNSPACED, "gu");

/** Undoes what putting text into a string literal or a regular expression does to it. */
export function unescaped(text: string): string {
  const plain = text.replace(/\\+(?:u([0-9a-fA-F]{4})|([nrtbs]))?/g, (_, hex?: string, letter?: string) => {
    if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
    return letter === "n" ? "\n" : letter === "t" ? "\t" : letter ? " " : "";
  });
  return NOT_ASCII.test(plain) ? plain.normalize("NFKC") : plain;
}

export function patternFor(text: string, grain: Grain): RegExp {
  return (NOT_ASCII.test(text) ? PATTERNS : ASCII_PATTERNS)[grain];
}

export function tokensOf(text: string, grain: Grain): string[] {
  const plain = unescaped(text).toLowerCase();
  return plain.match(patternFor(plain, grain)) ?? [];
}

export function hasLetters(text: string): boolean {
  return /[\p{L}\p{Extended_Pictographic}]/u.test(text);
}

/** Words as a person counts them: "don't" is one. Bare digits are none, as any program has a row of them. */
export function wordCount(text: string): number {
  const spaced = text.replace(UNSPACED_CHARACTERS, " ");
  const word = hasLetters(text) ? /[\p{L}\p{N}]/u : /\d\d/;
  const unspaced = text.match(UNSPACED_CHARACTERS)?.length ?? 0;
  return spaced.split(/\s+/).filter((part) => word.test(part)).length + Math.floor(unspaced / 2);
}
