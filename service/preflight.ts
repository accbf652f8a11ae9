import { takeInFolder } from "../activities/arrival.ts";
import { readHarness } from "../activities/harness-folder.ts";
import { probeModels, type Role } from "../activities/lab/models.ts";
import { readEnv } from "../adapters/config/env.ts";
import type { Project } from "../adapters/project.ts";
import { shortfall } from "../core/budget.ts";
import { isEditable } from "../core/check/editable.ts";
import { InputError } from "../core/errors.ts";
import { forecast } from "../core/forecast.ts";
import type { CycleRequest } from "../core/records.ts";
import { referenceFor } from "../core/reference.ts";
import { hasProposer, type Snapshot, sizeOf } from "../core/snapshot.ts";
import { stackTree } from "../core/state.ts";
import { treeHash } from "../core/tree.ts";
import { inSplit } from "../core/units.ts";

/** The harness as the next sync would make it. Nothing is recorded. */
export async function previewHarness(project: Project, snapshot: Snapshot) {
  const state = await project.store.ledger.state();
  const folder = await readHarness(project, snapshot);
  const { tree } = await takeInFolder(project, state, folder.tree);
  const editable = [...tree.keys()].filter((path) => isEditable(path, snapshot.config.harness.editable)).sort();
  const unchanged = treeHash(tree) === state.live?.tree;
  return { tree, editable, skipped: folder.skipped, stack: unchanged ? stackTree(state) : treeHash(tree) };
}

export type Preview = Awaited<ReturnType<typeof previewHarness>>;

export async function forecastCycle({ store }: Project, snapshot: Snapshot, stack: string, kind: CycleRequest["kind"]) {
  const stored = await store.trials.results(snapshot.context, [stack], []);
  const { train, repeats } = sizeOf(snapshot);
  const { trials } = referenceFor(stack, inSplit(snapshot.cases, "train"), repeats, stored);
  const unpaid = trials.filter((trial) => !stored(trial)).length;
  return forecast(snapshot, kind, repeats * train - unpaid, await store.trials.average(snapshot.context));
}

function missingVariables(project: Project, { config }: Snapshot): string | undefined {
  const env = readEnv(project.dir);
  const missing = config.harness.env.filter((name) => env[name] === undefined);
  if (missing.length === 0) return undefined;
  return `harness.env names ${missing.join(", ")}, which is not set. Export it, or put it in a .env file beside the config.`;
}

/** What would keep a cycle from getting anywhere, apart from its budget and its models. */
export function obstacles(snapshot: Snapshot, editable: string[]): string[] {
  const { train, holdout } = sizeOf(snapshot);
  const problems: string[] = [];
  if (train === 0 || holdout === 0) {
    problems.push(
      `A cycle needs both train and holdout cases, and the suite has ${train} and ${holdout}. Add cases to ${snapshot.config.evals.cases.join(", ")}, ` +
        "or look at its split and group columns with `ratchet cases list`.",
    );
  }
  if (editable.length === 0)
    problems.push(
      "No file of the harness is editable. Set harness.editable to globs that are relative to harness.path.",
    );
  return problems;
}

export async function probe(project: Project, snapshot: Snapshot, roles: Role[]): Promise<void> {
  const missing = missingVariables(project, snapshot);
  if (missing) throw new InputError(missing);
  await probeModels(snapshot.config, roles, project.dir, readEnv(project.dir));
}

export const NO_PROPOSER =
  "Nothing can propose patches: the config has no model and no proposer. Add `model`, `proposer.model` or `proposer.command`, " +
  "or send a patch of your own with `ratchet submit FILE`.";

/** Refuses a cycle that cannot work, before it has spent anything. */
export async function preflight(
  project: Project,
  snapshot: Snapshot,
  kind: CycleRequest["kind"],
  editable: string[],
  { least, whole }: Awaited<ReturnType<typeof forecastCycle>>,
): Promise<void> {
  const { patches } = await project.store.ledger.state();
  const leftOver = [...patches.values()].some(({ status }) => status === "proposed" || status === "staged");
  const problem =
    obstacles(snapshot, editable)[0] ??
    shortfall(snapshot.config.budget, least, whole) ??
    (kind === "run" && !hasProposer(snapshot.config) && !leftOver ? NO_PROPOSER : undefined);
  if (problem) throw new InputError(problem);
  await probe(project, snapshot, kind === "run" ? ["agent", "proposer"] : ["agent"]);
}
