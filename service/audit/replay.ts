import { groundsIn, thisRelease } from "../../activities/grounds.ts";
import type { Project } from "../../adapters/project.ts";
import { type Scans, withAudit } from "../../adapters/store/audit.ts";
import { type Grounds, groundsHash, sealsOf } from "../../core/audit/grounds.ts";
import {
  askedOutside,
  type Comparison,
  compareEvents,
  comparison,
  entriesOf,
  inputOf,
  releaseNotes,
  restsOnSecret,
} from "../../core/audit/replay.ts";
import { summaryOf } from "../../core/audit/summary.ts";
import { messageOf, NotFoundError } from "../../core/errors.ts";
import { fold, foldOn } from "../../core/fold.ts";
import { clip, count } from "../../core/format.ts";
import type { LedgerEntry } from "../../core/ledger.ts";
import type { Cycle } from "../../core/records.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import { latestCycle, type State } from "../../core/state.ts";
import { type Derived, deriveNext } from "./derive.ts";
import { type Past, shadowStore } from "./shadow.ts";
import { readSnapshot } from "./snapshots.ts";

interface Replaying {
  project: Project;
  scans: Scans;
  cycle: string;
  snapshot: Snapshot;
  ledger: readonly LedgerEntry[];
  stateAt(revision: number): State;
}

/** Decisions come in order, so each state is folded on from the one before. */
function statesOf(ledger: readonly LedgerEntry[]): Replaying["stateAt"] {
  let last = fold([]);
  return (revision) => {
    const from = last.revision <= revision ? last : fold([]);
    last = foldOn(
      from,
      ledger.filter((entry) => entry.revision > from.revision && entry.revision <= revision),
    );
    return last;
  };
}

function findCycle(state: State, ref: string): Cycle {
  const asked = ref.toLowerCase().replace(/^(?=\d+$)/, "c");
  const cycle = asked === "latest" ? latestCycle(state) : state.cycles.get(asked);
  if (cycle) return cycle;
  const there = state.cycles.size ? "`ratchet cycles` lists them." : "No cycle has run yet.";
  throw new NotFoundError(`There is no cycle ${JSON.stringify(clip(ref, 80))}. ${there}`);
}

function judge(entry: LedgerEntry, derived: Derived, { config }: Snapshot): Comparison {
  if (derived.kind === "decision") return compareEvents(entry, derived.key, derived.events);
  if (derived.kind === "trials")
    return comparison("different", `the cycle would first run ${count(derived.count, "trial")} (${derived.purpose})`);
  const outside = askedOutside(entry, Boolean(config.proposer.command));
  return outside
    ? comparison("input", outside)
    : comparison(
        "different",
        "the cycle would first ask the miner or the proposer something that has no recorded answer",
      );
}

async function replayEntry(replaying: Replaying, entry: LedgerEntry, grounds?: Grounds): Promise<Comparison> {
  const { project, scans, cycle, snapshot, ledger, stateAt } = replaying;
  const upTo = (last: number) => ledger.filter(({ revision }) => revision <= last);
  const entries = upTo(entry.revision - 1);
  const state = stateAt(entry.revision - 1);
  const seen = grounds && grounds.seen < state.revision ? stateAt(grounds.seen) : state;
  const seals = sealsOf(await groundsIn(project.store, upTo(entry.revision), cycle));
  const spend = entry.events.find((event) => event.type === "cycle-ended")?.end.spend;
  const survey = entry.events.find((event) => event.type === "weaknesses-found")?.survey;
  const considered = survey ? await project.store.blobs.getJson<string[]>(survey.considered) : [];

  async function attempt(admits: Past["admits"]) {
    const { store, outdated } = shadowStore(project.store, { entries, state, grounds, seals, admits, spend });
    const derived = await deriveNext({ project: { ...project, store }, cycle, snapshot, seen, considered });
    return { found: judge(entry, derived, snapshot), outdated };
  }

  // That is all the history since, so it is read only for a decision that its seals do not explain.
  async function storedByThen(): Promise<Past["admits"]> {
    const later = await scans.storedAfter(snapshot.context, entry.at);
    return ({ id }) => !later.has(id);
  }
  const { found, outdated } = await attempt(grounds ? () => false : await storedByThen());
  if (found.result !== "different") return found;
  // A step that decided nothing, such as a guardrail that held, has left no record of the trials that it read.
  for (const admits of [await storedByThen(), () => true]) {
    const again = (await attempt(admits)).found;
    if (again.result !== "different") return again;
  }
  if (restsOnSecret(entry)) return comparison("input", "a secret in the environment");
  const [why] = outdated;
  return why ? comparison("unchecked", `${why} since it was read`) : found;
}

async function replayIn(project: Project, scans: Scans, ref: string) {
  const { store } = project;
  const ledger = [...(await store.ledger.entries())];
  const { id: cycle, snapshot: hash, end } = findCycle(fold(ledger), ref);
  const replaying = {
    project,
    scans,
    cycle,
    ledger,
    stateAt: statesOf(ledger),
    snapshot: await readSnapshot(store, hash),
  };
  const releases: (Grounds["release"] | undefined)[] = [];

  async function compare(entry: LedgerEntry): Promise<Comparison> {
    const [input, named] = [inputOf(entry, cycle), groundsHash(entry)];
    if (input) return comparison("input", input);
    const grounds = named ? await store.blobs.getJson<Grounds>(named) : undefined;
    releases.push(grounds?.release);
    return replayEntry(replaying, entry, grounds);
  }

  const decisions: ({ revision: number; key: string; summary: string } & Comparison)[] = [];
  for (const entry of entriesOf(ledger, cycle)) {
    const found = await compare(entry).catch((error: unknown) =>
      comparison("different", `its step fails: ${messageOf(error)}`),
    );
    decisions.push({ revision: entry.revision, key: entry.key, summary: summaryOf(entry), ...found });
  }
  const counted = (wanted: Comparison["result"]) => decisions.filter(({ result }) => result === wanted).length;
  return {
    ok: counted("different") === 0,
    cycle,
    outcome: end?.outcome ?? null,
    same: counted("same"),
    different: counted("different"),
    inputs: counted("input"),
    unchecked: counted("unchecked"),
    /** How the release that ran the cycle differs from this one. */
    otherRelease: releaseNotes(cycle, releases, thisRelease()),
    decisions,
  };
}

/** Derives each decision of a cycle again, from the ledger, the stored trials and the recorded answers. */
export const replay = (project: Project, ref: string) =>
  withAudit(project, (reader, scans) => replayIn(reader, scans, ref));

export type Replay = Awaited<ReturnType<typeof replay>>;
