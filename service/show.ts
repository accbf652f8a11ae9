import type { Project } from "../adapters/project.ts";
import { NotFoundError } from "../core/errors.ts";
import { unifiedDiff } from "../core/patch/unified.ts";
import { WHY_GONE } from "../core/pruned.ts";
import type { Version } from "../core/records.ts";
import { type State, versionOf } from "../core/state.ts";
import { shownConduct } from "../core/traces/of-trial.ts";
import { usageOf } from "../core/traces/turns.ts";
import { findTree, findVersion } from "./refs.ts";
import { showPatch } from "./show-patch.ts";
import { showWeakness } from "./show-weakness.ts";
import { certificateOf, cycleView, versionView } from "./views.ts";

async function diffOf({ store }: Project, from: string | undefined, to: string): Promise<string> {
  return unifiedDiff(from ? await store.blobs.getTree(from) : new Map(), await store.blobs.getTree(to));
}

async function showVersion(project: Project, state: State, version: Version) {
  const { store } = project;
  const rollbacks = (await store.ledger.entries()).flatMap(({ events, at }) =>
    events.flatMap((event) =>
      event.type === "rolled-back" && event.to === version.name ? [{ at, message: event.message ?? null }] : [],
    ),
  );
  return {
    type: "version" as const,
    ...versionView(state, version),
    certificate: certificateOf(state, version.test),
    files: [...(await store.blobs.getTree(version.tree)).keys()],
    rollbacks,
    diff: version.parent ? await diffOf(project, versionOf(state, version.parent).tree, version.tree) : "",
  };
}

/** Any patch, version, cycle, weakness, trial or imported trace. `latest` is the newest patch, or with none the newest version. */
export async function show(project: Project, ref: string) {
  const state = await project.store.ledger.state();
  const asked = ref.toLowerCase();
  const id = asked === "latest" && state.patches.size ? `p${state.patches.size}` : asked;
  if (/^(p\d+|v\d+|live|latest)$/.test(id)) {
    const found = findTree(state, id);
    return "patch" in found ? showPatch(project, state, found.patch) : showVersion(project, state, found.version);
  }
  const cycle = state.cycles.get(id);
  if (cycle) return { type: "cycle" as const, ...(await cycleView(project, state, cycle)) };
  const weakness = state.weaknesses.get(id);
  if (weakness) return showWeakness(state, weakness);
  const stored = await project.store.trials.get(id);
  if (stored) {
    const { trial, trace } = stored;
    const { steps, signals } = shownConduct(trace, trial.ending);
    return { type: "trial" as const, ...trial, trace, steps, signals, pruned: trace.pruned?.on ?? null };
  }
  if (/^i[\da-f]{20}$/.test(id)) {
    const imported = await project.store.imported.get(id);
    if (!imported) throw new NotFoundError(`There is no trace ${JSON.stringify(ref)}. ${WHY_GONE}`);
    return { type: "trace" as const, ...imported, outcome: imported.outcome ?? null, usage: usageOf(imported) };
  }
  throw new NotFoundError(
    `Nothing has the id ${JSON.stringify(ref)}. Ids look like p3 (a patch), v2 (a version), c1 (a cycle), w1 (a weakness), t5f0… (a trial) or i9c2… (a trace); ` +
      "`ratchet patches`, `versions`, `cycles` and `traces triage` list them.",
  );
}

export type Shown = Awaited<ReturnType<typeof show>>;

/** With no ref, what the live version changed. A patch alone is its own diff; a version alone is set against the live one. */
export async function diff(
  project: Project,
  a?: string,
  b?: string,
): Promise<{ from: string | null; to: string; diff: string }> {
  const state = await project.store.ledger.state();
  const live = findVersion(state, "live");
  const first = findTree(state, a ?? "live");
  const named = (found: typeof first) =>
    "patch" in found ? { name: found.patch.id, tree: found.patch.tree } : found.version;
  if (b === undefined && "patch" in first)
    return { from: null, to: first.patch.id, diff: await project.store.blobs.getText(first.patch.diff) };
  const alone = b === undefined && named(first).name === live.name;
  const from = alone ? versionOf(state, live.parent ?? live.name) : named(first);
  const to = b === undefined ? live : named(findTree(state, b));
  return { from: from.name, to: to.name, diff: await diffOf(project, from.tree, to.tree) };
}
