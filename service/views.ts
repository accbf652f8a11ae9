import type { Project } from "../adapters/project.ts";
import { weaknessesOf } from "../core/fold/mining.ts";
import { versionTitle } from "../core/history.ts";
import { searchCutText } from "../core/narration.ts";
import { isCertifying } from "../core/policies/terms.ts";
import { screenedText, verdictText } from "../core/policies/text.ts";
import type { Cycle, Delivery, GateTest, Patch, Version } from "../core/records.ts";
import { patchOf, type State } from "../core/state.ts";

// What users and scripts are shown of the records. These fields are public: add to them, and change none.

export function patchView(patch: Patch) {
  const { id, title, status, cycle, source, at, screen } = patch;
  const reason =
    (status === "rolled-back" ? (patch.rollbackMessage ?? "A person rolled it back.") : undefined) ??
    patch.reason ??
    (screen ? screenedText(screen) : null);
  return {
    id,
    title,
    status,
    stage: patch.stage ?? null,
    reason,
    cycle,
    source,
    weakness: patch.weakness ?? null,
    version: patch.version ?? null,
    at,
  };
}

function certificateView({ verdict, snapshot: _snapshot, matchup: _matchup, ...terms }: GateTest) {
  if (!verdict) return null;
  return {
    ...terms,
    ...verdict,
    policy: terms.policy ?? "certified",
    objective: terms.costTerms ? ("cost" as const) : ("score" as const),
    certified: verdict.passed && isCertifying(terms),
    summary: verdictText(terms, verdict),
  };
}

export const certificateOf = (state: State, test: number | undefined) => {
  const found = test === undefined ? undefined : state.tests[test - 1];
  return found ? certificateView(found) : null;
};

export function versionView(state: State, version: Version) {
  const certificate = certificateOf(state, version.test);
  return {
    version: version.name,
    live: version.name === state.live?.name,
    origin: version.origin,
    certified: certificate?.certified ?? false,
    /** The policy whose test it passed. */
    policy: certificate?.policy ?? null,
    title: versionTitle(state, version),
    parent: version.parent ?? null,
    patches: version.patches,
    displaced: version.displaced ?? [],
    reverts: version.reverts ?? [],
    approved: version.approved ?? false,
    message: version.message ?? null,
    replay: certificate?.replay ?? false,
    at: version.at,
  };
}

/** A cycle that promotes does not give the budget as its reason, and its untried patches would go unexplained. */
const notesOf = ({ notes, cutShort, end }: Cycle) =>
  cutShort && end?.outcome !== "budget-exhausted" ? [...notes, searchCutText(cutShort)] : notes;

export async function cycleView({ store }: Project, state: State, cycle: Cycle) {
  return {
    id: cycle.id,
    kind: cycle.request.kind,
    scheduled: cycle.scheduled ?? false,
    /** Why production started it, if it did. */
    trigger: state.triggered.get(cycle.id) ?? null,
    /** Null while it is open. */
    outcome: cycle.end?.outcome ?? null,
    reason: cycle.end?.reason ?? null,
    base: cycle.base?.version ?? null,
    version: cycle.version ?? null,
    baseline: cycle.baseline?.score ?? null,
    suite: cycle.end?.suite ?? null,
    weaknesses: weaknessesOf(state, cycle.id),
    patches: cycle.patches.map((id) => patchView(patchOf(state, id))),
    rehearsal: cycle.rehearsal ?? null,
    certificate: certificateOf(state, cycle.test),
    notes: notesOf(cycle),
    spend: cycle.end?.spend ?? (await store.spentBy(cycle.id)),
    replay: cycle.replay,
    startedAt: cycle.startedAt,
    endedAt: cycle.end?.at ?? null,
  };
}

export function deliveryView({ step, version, result }: Delivery) {
  const pending = `${step === "pr" ? "The pull request" : `hooks.${step}`} for ${version} has not finished.`;
  /** `ok` is null until it has. */
  return { step, version, ok: result?.ok ?? null, detail: result?.detail ?? pending, at: result?.at ?? null };
}

export type DeliveryView = ReturnType<typeof deliveryView>;
export type PatchView = ReturnType<typeof patchView>;
export type VersionView = ReturnType<typeof versionView>;
export type CycleView = Awaited<ReturnType<typeof cycleView>>;
export type CertificateView = NonNullable<ReturnType<typeof certificateView>>;
