import type { Project } from "../adapters/project.ts";
import { type Scans, withAudit } from "../adapters/store/audit.ts";
import { HEAD, headProblems, soundPart } from "../core/audit/chain.ts";
import { ledgerProblems } from "../core/audit.ts";
import { InputError } from "../core/errors.ts";
import { fold } from "../core/fold.ts";
import type { Audit } from "./audit/audit.ts";
import { auditDecisions } from "./audit/decisions.ts";
import { createFindings } from "./audit/findings.ts";
import { gitProblems } from "./audit/git.ts";
import { keepHead, lastHeadProblems } from "./audit/last-head.ts";
import { auditObjects, auditSuites } from "./audit/objects.ts";
import { createSnapshots } from "./audit/snapshots.ts";
import { auditTrials } from "./audit/trials.ts";

export interface VerifyOptions {
  /** First rebuild the private git repository from the store, and forget the head of the last check. */
  repair?: boolean;
  /** A hash that an earlier `verify` printed, which the ledger must still hold. */
  head?: string;
}

/** Checks the store against itself. It reads, and writes nothing. */
export async function verifyStore({ store }: Project, scans: Scans, head?: string) {
  const findings = createFindings();
  const entries = await findings.attempt("The ledger", async () => [...(await store.ledger.entries())]);
  if (entries) findings.add(...ledgerProblems(entries), ...(head ? headProblems(entries, head) : []));
  const sound = entries && (await findings.attempt("The history", () => soundPart(entries)));
  const state = sound && fold(sound.entries);

  let counts: { trials: number; committed: number; pruned: number } | undefined;
  if (sound && state) {
    const audit: Audit = { store, scans, findings, entries: sound.entries, state, snapshotOf: createSnapshots(store) };
    await auditDecisions(audit);
    // Past an entry that makes no sense, all that the store holds would look out of place.
    if (sound.problem) findings.add(sound.problem);
    else {
      await findings.attempt("The stored objects", () => auditObjects(audit));
      await findings.attempt("The splits", () => auditSuites(audit));
      counts = await findings.attempt("The trials", () => auditTrials(audit));
    }
  }
  return {
    problems: findings.all(),
    certificates: state?.tests.filter(({ verdict }) => verdict).length ?? 0,
    versions: state?.versions.size ?? 0,
    patches: state?.patches.size ?? 0,
    trials: counts?.trials ?? 0,
    /** The trials that a decision commits to, so that any change to them or their traces shows. */
    committed: counts?.committed ?? 0,
    /** The trials of whose traces `gc` has left only the digest. */
    pruned: counts?.pruned ?? 0,
    entries: entries?.length ?? 0,
    head: entries?.at(-1)?.hash ?? null,
  };
}

/** Recomputes every certificate, and checks the ledger, the trials, the stored files, the splits and git against each other. */
export async function verify(project: Project, options: VerifyOptions = {}) {
  const head = options.head?.trim().toLowerCase();
  if (head !== undefined && !HEAD.test(head)) {
    throw new InputError(
      "The head has to be a hash that `ratchet verify` printed: 64 hexadecimal digits, or at least the first 16.",
    );
  }
  return withAudit(project, async (reader, scans) => {
    const result = await verifyStore(reader, scans, head);
    // A ledger that cannot be read has been reported.
    const lost = options.repair ? [] : await lastHeadProblems(reader).catch(() => []);
    const problems = [...result.problems, ...lost, ...(await gitProblems(reader, options.repair))];
    if (problems.length === 0) await keepHead(project, result.head);
    return { ok: problems.length === 0, ...result, problems };
  });
}

export type Verification = Awaited<ReturnType<typeof verify>>;
