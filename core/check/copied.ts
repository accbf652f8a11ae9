import type { Case } from "../case.ts";
import { compareText } from "../hash.ts";
import { changedPaths, type Tree, textOf } from "../tree.ts";
import { askedAndAnswered, everyText, ownTurns } from "./case-texts.ts";
import { withCaseSpacing } from "./respaced.ts";
import type { CheckInput } from "./rule.ts";
import { newRuns } from "./runs.ts";
import { indexText, sourcesOf } from "./text-index.ts";
import { tokensOf, wordCount } from "./tokens.ts";
import { type Copy, type Kind, QUOTED_INPUT_WORDS, wholeInputs } from "./whole-inputs.ts";

/** The kinds that reject a patch, the most telling first. */
const WORDING: [Kind, string][] = [
  ["pair", "the input and the answer of"],
  ["list", "several inputs and their answers, among them those of"],
  ["input", "the whole input of"],
  ["run", "ten or more words in a row from"],
];

/** `heldOut` says that the patch adds text of a holdout or sealed case, which the reason may not show. */
export function copiedCases({ before, after, cases }: Pick<CheckInput, "before" | "after" | "cases">) {
  const paths = changedPaths(before, after);
  const texts = everyText(cases);
  const wordings = texts.flatMap(({ input, expected = "" }) => [input, expected]);
  const read = (tree: Tree) => withCaseSpacing(sourcesOf(tree, paths), wordings);
  const [old, now] = [read(before), read(after)];
  const found = wholeInputs(now, askedAndAnswered(cases));
  const keyOf = ({ of, kind }: Copy<Case>) => JSON.stringify([kind, of.input, of.expected]);
  const known = new Set(wholeInputs(old, [...new Set(found.map(({ of }) => of))]).map(keyOf));
  const copies = [...found.filter((copy) => !known.has(keyOf(copy))), ...newRuns(old, now, texts)].sort((a, b) =>
    compareText(a.of.id, b.of.id),
  );

  const train = copies.filter(({ of }) => of.split === "train");
  const heldOut = train.length < copies.length;
  const fix = "state a general rule or invent an example instead";
  for (const [kind, wording] of WORDING) {
    const copy = train.find((copy) => copy.kind === kind);
    if (copy) return { reason: `${copy.path} copies ${wording} case ${copy.of.id}; ${fix}.`, heldOut };
  }
  // Even the kind of match would tell something, such as that a guessed answer was right.
  const copy = copies.find(({ kind }) => kind !== "mention");
  return { reason: copy && `${copy.path} copies text of a held-out case; ${fix}.`, heldOut };
}

/** The cases whose whole input or later turn, of five or more words, stands in the tree, for any reader to see. */
export function casesQuotedIn<T extends Pick<Case, "input" | "turns">>(tree: Tree, cases: T[]): T[] {
  const paths = [...tree].filter(([, file]) => textOf(file) !== undefined).map(([path]) => path);
  const words = indexText(sourcesOf(tree, paths), "words");
  const isQuoted = (text: string) =>
    words.find(tokensOf(text, "words")).length > 0 && wordCount(text) >= QUOTED_INPUT_WORDS;
  const turnsOf = ownTurns(cases);
  return cases.filter((each) => isQuoted(each.input) || turnsOf(each).some(isQuoted));
}
