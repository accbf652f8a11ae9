import type { Case, CaseRow } from "./case.ts";
import { casesQuotedIn, copiedCases } from "./check/copied.ts";
import { InputError } from "./errors.ts";
import { inputKey, type SplitRecord } from "./splits.ts";
import { type Tree, textOf } from "./tree.ts";

const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** Refuses a file that is mostly lines of a case file, however short the cases are. */
export function refuseCopies(tree: Tree, caseFile: string, caseText: string): void {
  const rows = new Set(linesOf(caseText));
  for (const [path, file] of tree) {
    const lines = linesOf(textOf(file) ?? "");
    const shared = lines.filter((line) => rows.has(line)).length;
    if (shared <= Math.max(5, lines.length / 2, 0.75 * rows.size)) continue;
    throw new InputError(
      `${path} in the harness is a copy of ${caseFile}, and would give the answers away. Move it, or name it in harness.exclude.`,
    );
  }
}

/**
 * The cases whose text stands in the harness, which belong in train. That move is for good, so a stray copy of the
 * case file must not make it for the whole holdout: when most of the suite would move, it is an error.
 */
export function exposedCases(tree: Tree, rows: CaseRow[], stored: ReadonlyMap<string, SplitRecord>): Set<CaseRow> {
  const inTrain = (row: CaseRow) =>
    row.split === "train" || row.mustPass || stored.get(inputKey(row))?.split === "train";
  const exposed = casesQuotedIn(tree, rows).filter((row) => !inTrain(row));
  if (exposed.length <= Math.max(5, 0.75 * rows.filter((row) => !inTrain(row)).length)) return new Set(exposed);

  const sample = exposed.slice(0, 20);
  const files = [...tree].filter((file) => casesQuotedIn(new Map([file]), sample).length).map(([path]) => path);
  throw new InputError(
    `The harness holds the text of ${exposed.length} cases, in ${files.slice(0, 5).join(", ")}, so they could prove nothing about a patch. ` +
      "If that is a copy of the cases, move it or name it in harness.exclude. If the agent needs them, mark those cases train in a split column.",
  );
}

/** Whether a person's words quote a holdout or sealed case, or name one. A small number is not taken for an id. */
export function tellsOfHeldOut(text: string, cases: Case[]): boolean {
  const words = new Set(text.toLowerCase().split(/[^\p{L}\p{N}_-]+/u));
  const named = ({ id }: Case) =>
    /^[\p{L}\p{N}_-]+$/u.test(id) ? !/^\d{1,2}$/.test(id) && words.has(id.toLowerCase()) : text.includes(id);
  if (cases.some((each) => each.split !== "train" && named(each))) return true;
  const after = new Map([["reason.txt", { content: Buffer.from(text), executable: false }]]);
  return copiedCases({ before: new Map(), after, cases }).heldOut;
}

/** A case can join the holdout after a brief or a patch has quoted it: a production trace that became a case, for one. */
export function quotesAny(text: string, cases: Case[]): boolean {
  // In JSON and in code, an escape would glue two words together.
  const content = Buffer.from(text.replace(/\\[nrt]/g, " "));
  return casesQuotedIn(new Map([["text.txt", { content, executable: false }]]), cases).length > 0;
}
