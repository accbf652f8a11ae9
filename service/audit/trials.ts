import { type Grounds, groundsHash } from "../../core/audit/grounds.ts";
import {
  type Commitment,
  cycleFault,
  ownFault,
  type StoredTrial,
  sealFault,
  testFault,
  testNumberOf,
} from "../../core/audit/trials.ts";
import type { Case } from "../../core/case.ts";
import { count } from "../../core/format.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import type { Trial } from "../../core/trial.ts";
import type { Audit } from "./audit.ts";

const isCycle = (scope: string) => /^c\d+$/.test(scope);

/** What the decisions committed to, by trial, and the tests whose certificates name all their trials. */
async function readCommitments({ store, entries, findings }: Audit) {
  const byTrial = new Map<string, Commitment[]>();
  const closed = new Set<number>();
  for (const entry of entries) {
    const [hash, first] = [groundsHash(entry), entry.events[0]];
    const read = (name: string) => store.blobs.getJson<Grounds>(name);
    const grounds = hash && (await findings.attempt(`The trials of ledger entry ${entry.revision}`, () => read(hash)));
    if (!grounds) continue;
    if (first?.type === "test-closed") closed.add(first.test);
    const by = first?.type === "test-closed" ? `certificate ${first.test}` : `the decision ${entry.key}`;
    for (const [id, seal] of Object.entries(grounds.trials)) {
      const earlier = byTrial.get(id) ?? [];
      if (!earlier.some(({ seal: [row, trace] }) => row === seal[0] && trace === seal[1]))
        byTrial.set(id, [...earlier, { seal, by, at: entry.at }]);
    }
  }
  return { byTrial, closed };
}

/** Each cycle's snapshot with its cases by hash, under the cycle's id and under its context. */
async function readSuites({ state, snapshotOf }: Audit) {
  const suites = new Map<string, { snapshot: Snapshot; cases: Map<string, Case> }>();
  const indexes = new Map<Case[], Map<string, Case>>();
  for (const { id, snapshot: hash } of state.cycles.values()) {
    // One that cannot be read is reported with the snapshots.
    const snapshot = await snapshotOf(hash).catch(() => undefined);
    if (!snapshot) continue;
    const cases = indexes.get(snapshot.cases) ?? new Map(snapshot.cases.map((each) => [each.hash, each]));
    indexes.set(snapshot.cases, cases);
    for (const key of [id, snapshot.context]) suites.set(key, { snapshot, cases });
  }
  return suites;
}

/** Reads every trial and trace once, and says how many there are and how many a decision commits to. */
export async function auditTrials(audit: Audit) {
  const { store, scans, findings, state } = audit;
  const { byTrial: unseen, closed } = await readCommitments(audit);
  const suites = await readSuites(audit);
  const ran = new Map<string, number>();
  const ofTests: [Trial, number][] = [];
  const counts = { trials: 0, committed: 0, pruned: 0 };

  function faultOf(stored: StoredTrial, commitments: Commitment[], test: number | undefined) {
    const { trial } = stored;
    const [own, alike] = [suites.get(trial.scope), suites.get(trial.context)];
    const suite = own ?? alike;
    const each = suite?.cases.get(trial.case);
    return (
      ownFault(stored, suite && { config: suite.snapshot.config, each }) ??
      commitments.map((commitment) => sealFault(stored, commitment)).find(Boolean) ??
      (own && cycleFault(trial, trial.scope, own.snapshot, each)) ??
      (closed.has(test ?? 0) && commitments.length === 0 && `was added to certificate ${test} after it was issued`)
    );
  }

  for await (const stored of scans.trials()) {
    const { trial } = stored;
    const [commitments = [], test] = [unseen.get(trial.id), testNumberOf(trial)];
    counts.trials += 1;
    if (stored.pruned) counts.pruned += 1;
    counts.committed += Number(unseen.delete(trial.id));
    ran.set(trial.scope, (ran.get(trial.scope) ?? 0) + 1);
    findings.about("Trial", trial.id, faultOf(stored, commitments, test));
    if (test && testFault(trial, test, state)) ofTests.push([trial, test]);
  }
  for (const [id, [first]] of unseen) findings.about("Trial", id, `was removed after ${first?.by} read it`);
  for (const id of await scans.strayTraces()) findings.about("Trial", id, "is gone, and its trace is still there");

  // What has been stored meanwhile may be of a cycle or a test that began after the ledger was read.
  const scopes = new Set([...ran.keys(), ...(await scans.scopes())]);
  const now = await store.ledger.state();
  for (const [trial, test] of ofTests) findings.about("Trial", trial.id, testFault(trial, test, now));
  for (const scope of [...scopes].filter(isCycle)) {
    const lost = !now.cycles.has(scope) && "has left work in the store and is not in the ledger, whose end was cut off";
    findings.about("Cycle", scope, lost);
    // Trials that were in flight may land after a stop, and only a cycle that ended by itself names its suite.
    const { end, cutShort } = state.cycles.get(scope) ?? {};
    const more = end?.suite && !cutShort ? (ran.get(scope) ?? 0) - end.spend.trials : 0;
    if (more > 0) findings.add(`The store has ${count(more, "trial")} more of ${scope} than that cycle ran.`);
  }
  return counts;
}
