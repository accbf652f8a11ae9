import type { Case, CaseRow, Split } from "./case.ts";
import { caseOf, digest } from "./case-hash.ts";
import { compareText } from "./hash.ts";

/** What is remembered of an input or a group, from the first time it is seen. */
export interface SplitRecord {
  split: Split;
  /** The id of the case that had this input, by which an edited input is recognised. */
  caseId?: string;
  moved?: { from: Split; why: string };
}

const SEALED_FROM = 300;
const SPLITS: Split[] = ["train", "holdout", "sealed"];

function shares(count: number): Record<Split, number> {
  return count < SEALED_FROM ? { train: 0.5, holdout: 0.5, sealed: 0 } : { train: 0.4, holdout: 0.4, sealed: 0.2 };
}

export function splitSizes(count: number): Record<Split, number> {
  const share = shares(count);
  const sealed = Math.round(count * share.sealed);
  const holdout = Math.floor((count - sealed) / 2);
  return { train: count - sealed - holdout, holdout, sealed };
}

/** Inputs that differ only in letter case or spacing are duplicates. */
export function plainInput(input: string): string {
  return input
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();
}

/** Conversations often open alike, so their later messages count too. */
export function inputKey({ input, turns }: Pick<CaseRow, "input" | "turns">): string {
  return `input:${digest(plainInput(turns ? [input, ...turns].join("\n") : input))}`;
}

interface Member {
  row: CaseRow;
  index: number;
  input: string;
  group?: string;
}

interface Unit {
  key: string;
  members: Member[];
}

/** Joins the rows that share an input or a group, directly or through other rows. */
function linkRows(rows: CaseRow[]): Unit[] {
  const parent = new Map<string, string>();
  const rootOf = (key: string): string => {
    let root = key;
    for (let up = parent.get(root); up; up = parent.get(root)) root = up;
    if (root !== key) parent.set(key, root);
    return root;
  };
  const members = rows.map(
    (row, index): Member => ({
      row,
      index,
      input: inputKey(row),
      group: row.group && `group:${digest(row.group)}`,
    }),
  );
  for (const { input, group } of members) {
    const [low, high] = group ? [rootOf(input), rootOf(group)].sort(compareText) : [];
    if (low && high && low !== high) parent.set(high, low);
  }
  const units = new Map<string, Unit>();
  for (const member of members) {
    const key = rootOf(member.input);
    if (!units.get(key)?.members.push(member)) units.set(key, { key, members: [member] });
  }
  return [...units.values()].sort((a, b) => compareText(a.key, b.key));
}

/** By case id, the record of an input that is no longer in the files. Of several, the one that a proposer may have seen. */
function earlierWordings(units: Unit[], stored: ReadonlyMap<string, SplitRecord>) {
  const gone = new Map(stored);
  for (const { members } of gone.size > 0 ? units : []) for (const { input } of members) gone.delete(input);
  const rank = ({ split, moved }: SplitRecord) => (moved ? -1 : SPLITS.indexOf(split));
  const byId = new Map<string | undefined, SplitRecord>();
  for (const record of gone.values()) {
    const other = byId.get(record.caseId);
    if (!other || rank(record) < rank(other)) byId.set(record.caseId, record);
  }
  return byId;
}

function whyTrain({ members }: Unit, known: Set<Split>, quoted: ReadonlySet<CaseRow>): string | undefined {
  if (members.some(({ row }) => row.mustPass)) return "it is a must_pass case, or shares a group with one";
  if (members.some(({ row }) => row.split === "train")) return "its file puts it in train";
  if (members.some(({ row }) => quoted.has(row))) return "its text stands in the harness";
  if (known.size > 1) return "it shares an input or a group with a case of another split";
  return undefined;
}

/**
 * Gives each row its split. What is stored stays, except for a move to train; new cases are dealt out by their
 * content alone. `quoted` are the rows whose text the proposer can read in the harness.
 */
export function assignSplits(
  rows: CaseRow[],
  stored: ReadonlyMap<string, SplitRecord>,
  quoted: ReadonlySet<CaseRow> = new Set(),
): { cases: Case[]; changes: Map<string, SplitRecord> } {
  const units = linkRows(rows);
  const vanished = earlierWordings(units, stored);
  const wasMoved = ({ row, input }: Member) => vanished.get(row.id)?.moved && stored.get(input)?.caseId === row.id;

  const cases = new Array<Case>(rows.length);
  const changes = new Map<string, SplitRecord>();
  const counts = { train: 0, holdout: 0, sealed: 0 };
  const remember = (key: string, split: Split, why: string, caseId?: string) => {
    const before = stored.get(key) ?? (caseId === undefined ? undefined : vanished.get(caseId));
    if (before && before.split !== split) changes.set(key, { split, caseId, moved: { from: before.split, why } });
    else if (!stored.has(key)) changes.set(key, { split, caseId });
  };
  const place = (unit: Unit, split: Split, why = "") => {
    counts[split] += unit.members.length;
    for (const { row, index, input, group } of unit.members) {
      cases[index] = caseOf(row, split, unit.key);
      remember(input, split, why, row.id);
      if (group) remember(group, split, why);
    }
  };

  const fresh: Unit[] = [];
  for (const unit of units) {
    const known = new Set<Split>();
    for (const { row, input, group } of unit.members) {
      for (const record of [stored.get(input) ?? vanished.get(row.id), group ? stored.get(group) : undefined])
        if (record) known.add(record.split);
    }
    const why =
      whyTrain(unit, known, quoted) ?? (unit.members.some(wasMoved) ? "it was moved in another wording" : undefined);
    const asked = SPLITS.find((split) => unit.members.some(({ row }) => row.split === split));
    const split = why ? "train" : ([...known][0] ?? asked);
    if (split) place(unit, split, why);
    else fresh.push(unit);
  }

  // New cases are shared out among themselves, so that added ones refresh every split. The odd ones even out the whole.
  const share = shares(rows.length);
  const freshCount = fresh.reduce((sum, unit) => sum + unit.members.length, 0);
  const dealt = { train: 0, holdout: 0, sealed: 0 };
  const neediest = (need: (split: Split) => number) => SPLITS.reduce((a, b) => (need(b) > need(a) ? b : a));
  for (const unit of fresh.sort((a, b) => b.members.length - a.members.length)) {
    const owed = (split: Split) => Math.floor(freshCount * share[split]) - dealt[split];
    const due = neediest(owed);
    const split = owed(due) > 0 ? due : neediest((each) => rows.length * share[each] - counts[each]);
    dealt[split] += unit.members.length;
    place(unit, split);
  }
  return { cases, changes };
}
