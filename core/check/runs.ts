import type { Source } from "./text-index.ts";
import { hasLetters, tokensOf } from "./tokens.ts";
import type { CaseText, Copy } from "./whole-inputs.ts";

const RUN_WORDS = 10;
/** Text that this many different inputs share is a template or a stock reply. */
const BOILERPLATE_CASES = 5;
/** A template that is followed by a case's first word or two is still only the template. */
const OWN_WORDS = 5;

/** The cases of which a long run of words, from the input or the answer, is new in `after`. */
export function newRuns<T extends CaseText>(before: Source[], after: Source[], cases: T[]): Copy<T>[] {
  const old = new Set(before.flatMap(({ text }) => runsOf(tokensOf(text, "words")).map(({ run }) => run)));
  const paths = new Map<string, string>();
  const vocabulary = new Set<string>();
  for (const { path, text } of after) {
    const words = tokensOf(text, "words");
    for (const word of words) vocabulary.add(word);
    for (const { run } of runsOf(words)) paths.set(run, path);
  }

  const sharers = new Map<string, Set<string>>();
  const hits: { of: T; runs: Run[] }[] = [];
  for (const of of cases) {
    for (const text of [of.input, of.expected ?? ""]) {
      const runs = runsOf(tokensOf(text, "words"), vocabulary).filter(({ run }) => paths.has(run));
      if (runs.length > 0) hits.push({ of, runs });
      for (const { run } of runs) {
        const inputs = sharers.get(run) ?? new Set();
        if (inputs.size < BOILERPLATE_CASES) sharers.set(run, inputs.add(of.input));
      }
    }
  }

  const many = cases.length < 2 * BOILERPLATE_CASES ? 3 : BOILERPLATE_CASES;
  const isShared = ({ run }: Run) => (sharers.get(run)?.size ?? 0) >= many;
  return hits.flatMap(({ of, runs }) => {
    const fresh = runs.filter((found) => !isShared(found) && !old.has(found.run));
    if (fresh.length === 0) return [];
    const shared = new Set(runs.filter(isShared).flatMap(positionsOf));
    const own = fresh.find((found) => positionsOf(found).filter((at) => !shared.has(at)).length >= OWN_WORDS);
    return own ? [{ of, kind: "run" as const, path: paths.get(own.run) ?? "" }] : [];
  });
}

interface Run {
  at: number;
  run: string;
}

function positionsOf({ at }: Run): number[] {
  return Array.from({ length: RUN_WORDS }, (_, i) => at + i);
}

/** With a vocabulary, only the runs that lie within it, which spares building most of them. */
function runsOf(words: string[], vocabulary?: Set<string>): Run[] {
  const runs: Run[] = [];
  let streak = 0;
  for (const [i, word] of words.entries()) {
    streak = !vocabulary || vocabulary.has(word) ? streak + 1 : 0;
    if (streak < RUN_WORDS) continue;
    const at = i + 1 - RUN_WORDS;
    const run = words.slice(at, i + 1).join(" ");
    // Ten single digits are more often a program's than a case's.
    if (run.length >= 2 * RUN_WORDS + 1 || hasLetters(run)) runs.push({ at, run });
  }
  return runs;
}
