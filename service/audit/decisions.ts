import { groundsIn } from "../../activities/grounds.ts";
import { type Grounds, groundsHash, isOfCycle, sealsOf } from "../../core/audit/grounds.ts";
import { isPromoting, outcomeProblems, promotionProblems } from "../../core/audit/promotions.ts";
import { type Opening, termsProblems } from "../../core/audit/terms.ts";
import { certificateProblems, versionProblems } from "../../core/audit.ts";
import { applyEntry, fold } from "../../core/fold.ts";
import { freshFrom } from "../../core/guardrails/guard.ts";
import type { LedgerEntry } from "../../core/ledger.ts";
import type { GateTest } from "../../core/records.ts";
import { type State, testOf } from "../../core/state.ts";
import { repeatNumbers, type Trial, type TrialRef } from "../../core/trial.ts";
import type { Audit } from "./audit.ts";

async function checkTerms({ store, snapshotOf }: Audit, entry: LedgerEntry, event: Opening["event"], state: State) {
  const read = <T>(hash: string | undefined) => (hash ? store.blobs.getJson<T>(hash) : undefined);
  return termsProblems({
    event,
    state,
    snapshot: await snapshotOf(event.test.snapshot),
    holdouts: {
      earlier: (await read<string[]>(state.budgetHoldout)) ?? [],
      renewed: await read<string[]>(event.renewedHoldout),
    },
    rule: (await read<Grounds>(groundsHash(entry)))?.release.rule,
  });
}

/** Only the test's own repeats. A tree that has long been live has also run in every other test since. */
async function trialsOfTest({ store }: Audit, context: string, { number, liveTree, stackTree }: GateTest) {
  const keyOf = (ref: TrialRef) => `${ref.tree === liveTree}:${ref.case}:${ref.repeat}`;
  const found = new Map<string, Trial>();
  for (const firstOf of [(test: number) => repeatNumbers.gate(test, 1)[0] ?? 0, freshFrom.test]) {
    const [first, last] = [firstOf(number), firstOf(number + 1) - 1];
    for (const tree of [liveTree, stackTree])
      for (const trial of await store.browse.trialsIn({ context, tree, first, last })) found.set(keyOf(trial), trial);
  }
  return (ref: TrialRef) => found.get(keyOf(ref));
}

/** A certificate with grounds is worked out from the trials that they name. An older one has only the store to go by. */
async function checkCertificate(
  audit: Audit,
  entry: LedgerEntry,
  number: number,
  cycle: string,
  own: LedgerEntry[],
): Promise<string[]> {
  const { store, state, snapshotOf } = audit;
  const test = testOf(state, number);
  const { cases, context } = await snapshotOf(test.snapshot);
  const grounded = groundsHash(entry) !== undefined;
  if (!grounded && own.some(groundsHash)) return [`Certificate ${number} no longer names the trials that it rests on.`];

  const stored = await trialsOfTest(audit, context, test);
  const seals = sealsOf(await groundsIn(store, own, cycle));
  function sealed(ref: TrialRef) {
    const now = stored(ref);
    const seal = now && seals.get(now.id);
    const trial = seal && (seal[2] ?? now);
    return trial?.status === "error" && trial.scope !== cycle ? undefined : trial;
  }
  return certificateProblems(test, cases, grounded ? sealed : stored, grounded);
}

async function checkPromotion({ snapshotOf }: Audit, entry: LedgerEntry, state: State): Promise<string[]> {
  const made = entry.events.find((event) => event.type === "version-made");
  const test = state.tests[(made?.version.test ?? 0) - 1];
  const needed = test !== undefined && (await snapshotOf(test.snapshot)).config.promotion === "approval";
  return promotionProblems({ entry, state, needsApproval: needed });
}

/** Holds each test and each version against the ledger before it, and works each certificate out again. */
export async function auditDecisions(audit: Audit): Promise<void> {
  const { entries, state, findings } = audit;
  const check = (subject: string, look: () => Promise<string[]>) =>
    findings.attempt(subject, async () => findings.add(...(await look())));
  findings.add(...versionProblems(state), ...outcomeProblems(state));
  const before = fold([]);
  const byOwner = new Map<string | undefined, LedgerEntry[]>();
  const ownerOf = (key: string) => key.split(":")[0];
  const soFarOf = (cycle: string) => byOwner.get(ownerOf(cycle))?.filter((each) => isOfCycle(each, cycle)) ?? [];
  for (const entry of entries) {
    const owned = byOwner.get(ownerOf(entry.key)) ?? [];
    byOwner.set(ownerOf(entry.key), owned);
    owned.push(entry);
    if (isPromoting(entry)) await check(`Ledger entry ${entry.revision}`, () => checkPromotion(audit, entry, before));
    for (const event of entry.events) {
      if (event.type === "test-opened")
        await check(`Test ${event.test.number}`, () => checkTerms(audit, entry, event, before));
      if (event.type === "test-closed")
        await check(`Certificate ${event.test}`, () =>
          checkCertificate(audit, entry, event.test, event.cycle, soFarOf(event.cycle)),
        );
    }
    applyEntry(before, entry);
  }
}
