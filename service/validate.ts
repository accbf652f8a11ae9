import { join } from "node:path";
import { takeSnapshot } from "../activities/snapshot.ts";
import { readSources } from "../activities/suite.ts";
import { answerFor } from "../adapters/graders/answer.ts";
import { gradersFor, passesEmptyOutput } from "../adapters/graders/grade.ts";
import { openProject, type Project } from "../adapters/project.ts";
import { shortfall } from "../core/budget.ts";
import { alphaOf, FULL_BUDGET, isRenewed } from "../core/error-budget.ts";
import { InputError, RatchetError } from "../core/errors.ts";
import { fewestWins } from "../core/evidence.ts";
import { oneLine } from "../core/format.ts";
import { gradersFilesIn } from "../core/graders-files.ts";
import { carriesOver, noiseOf } from "../core/noise.ts";
import { isCertifying } from "../core/policies/terms.ts";
import { provableOn } from "../core/provable.ts";
import { reachesModel } from "../core/reach.ts";
import { hasProposer, isReplay, type Snapshot } from "../core/snapshot.ts";
import { inputKey } from "../core/splits.ts";
import { known, lineage, type State } from "../core/state.ts";
import { scoreOf } from "../core/stats.ts";
import { sizeWarnings, suiteWarnings } from "../core/suite-checks.ts";
import type { Tree } from "../core/tree.ts";
import { inSplit, shuffledUnits, unitsOf } from "../core/units.ts";
import type { Observer } from "./observer.ts";
import { type OracleResult, runOracle } from "./oracle.ts";
import { forecastCycle, NO_PROPOSER, obstacles, previewHarness, probe } from "./preflight.ts";
import { freshRepeats, runTrialsHere } from "./trials.ts";

async function oneTrial(project: Project, snapshot: Snapshot, harness: Tree, observer: Observer) {
  const { store } = project;
  const train = inSplit(snapshot.cases, "train");
  const each = known(shuffledUnits(train.length ? train : snapshot.cases, "validate")[0]?.cases[0], "a case");
  const tree = await store.blobs.putTree(harness);
  // A new sample, since what is asked is whether it works now. A recording has only the usual ones.
  const [repeat = 0] = isReplay(snapshot.config) ? [] : await freshRepeats(project, snapshot, tree, 1);
  const ref = { tree, case: each.hash, repeat };
  await runTrialsHere(project, snapshot, [ref], "one trial", observer);
  const { id } = known((await store.trials.results(snapshot.context, [tree], "all"))(ref), "a trial");
  const { trial, trace } = known(await store.trials.get(id), id);
  const { caseId, status, ending, reason, ms } = trial;
  const caseTexts = [each.input, ...(each.turns ?? []), ...Object.values(each.vars)];
  return {
    trial: { id, case: caseId, status, ending, reason, ms, modelCalls: trace.calls.length },
    trace,
    caseTexts,
    isTask: Boolean(each.task),
  };
}

/** Read apart from the snapshot, which refuses the first case that cannot be graded: these name them all. */
async function caseWarnings(project: Project): Promise<string[]> {
  const { config, rows } = await readSources(project);
  const { grade, threshold, driver } = config.evals;
  return suiteWarnings(
    rows.filter((row) => !row.task),
    {
      needsAnswer: (row) =>
        gradersFor(grade, row).some(
          (grader) => grader.value === undefined && "problem" in answerFor(grader, { ...row, expected: undefined }),
        ),
      passesEmptyOutput(row) {
        try {
          return !driver && passesEmptyOutput(grade, { ...row, threshold: row.threshold ?? threshold });
        } catch (error) {
          if (error instanceof InputError) return false;
          throw error;
        }
      },
    },
  );
}

async function nextAlpha({ store }: Project, state: State, { cases }: Snapshot): Promise<number> {
  const earlier = state.budgetHoldout ? await store.blobs.getJson<string[]>(state.budgetHoldout) : [];
  return alphaOf(isRenewed(inSplit(cases, "holdout").map(inputKey), earlier) ? FULL_BUDGET : state.errorBudget);
}

/** From the stack, or else the latest version, that has run twice on train under today's settings. */
async function measuredNoise({ store }: Project, state: State, { cases, context }: Snapshot, stack: string) {
  const train = inSplit(cases, "train");
  const trees = [stack, ...lineage(state, state.live).map(({ tree }) => tree)];
  for (const tree of new Set(trees)) {
    const results = await store.trials.results(context, [tree], []);
    const noise = noiseOf(tree, train, results);
    if (noise && carriesOver(noise, scoreOf({ tree, repeats: [0, 1] }, train, results, "train").score)) return noise;
  }
  return undefined;
}

/** Adds to `warnings` as it goes, so that a problem does not hide those before it. */
async function examine(project: Project, observer: Observer, warnings: string[]) {
  warnings.push(...(await caseWarnings(project)));
  const snapshot = await takeSnapshot(project, observer.say);
  const { config, cases } = snapshot;
  const { tree, editable, skipped, stack } = await previewHarness(project, snapshot);
  const problems = obstacles(snapshot, editable);
  const state = await project.store.ledger.state();
  const alpha = await nextAlpha(project, state, snapshot);
  const wins = fewestWins(alpha);
  warnings.push(...sizeWarnings(cases, [...snapshot.caseFiles, ...config.evals.cases], wins));
  for (const { path, why } of skipped) warnings.push(`${path} is not part of the harness: ${why}.`);
  warnings.push(...gradersFilesIn(tree, snapshot));
  if (config.gate.guardrails?.cost !== undefined && !config.model)
    warnings.push(
      "gate.guardrails.cost limits the agent's model calls, and the config has no model, so it can never veto.",
    );
  const overBudget = async () => {
    const cost = await forecastCycle(project, snapshot, stack, hasProposer(config) ? "run" : "submit");
    return { cost, problem: shortfall(config.budget, cost.least, cost.whole) };
  };
  const early = (await overBudget()).problem;
  if (early) throw new InputError(early);

  await probe(project, snapshot, ["agent", "proposer"]);
  const { trial, trace, caseTexts, isTask } = await oneTrial(project, snapshot, tree, observer);
  if (isTask && trial.ending !== "answered") {
    // An agent that runs out of time or calls on one task is no fault of the setup.
    (trial.ending === "crashed" || trial.status === "error" ? problems : warnings).push(
      `The trial on the task ${trial.case} did not end well: ${oneLine(trial.reason).replace(/\.$/, "")}. harness.command runs in the task's own image and workdir, ` +
        `with the instruction on stdin, and harness.setup installs what it needs there. \`ratchet show ${trial.id}\` has the trace.`,
    );
  } else if (trial.status === "error") {
    problems.push(
      `The trial on case ${trial.case} could not be scored: ${trial.reason.replace(/\.$/, "")}. \`ratchet show ${trial.id}\` has the trace.`,
    );
  } else if (trial.ending !== "answered") {
    const advice = config.model
      ? ""
      : " If it calls a model, add a `model` block: the gateway is its only way out of the sandbox.";
    problems.push(
      `The trial on case ${trial.case} gave no answer: ${trial.reason.replace(/\.$/, "")}. harness.command (${config.harness.command}) runs in a copy of ` +
        `${config.harness.path}, reads the input on stdin, where no newline follows it, and prints its answer.${advice} \`ratchet show ${trial.id}\` has the trace.`,
    );
  } else if (config.model && trial.modelCalls === 0) {
    warnings.push(
      "The harness called no model in the trial. It must take its endpoint and key from OPENAI_BASE_URL and OPENAI_API_KEY.",
    );
  } else if (trial.modelCalls > 0 && editable.length > 0 && !reachesModel(tree, editable, trace, caseTexts)) {
    warnings.push(
      `${join(config.harness.path, editable[0] ?? "")}:1: no text of ${editable.length > 1 ? "this or any other" : "this"} editable file was in a model request of the trial, so a patch to its wording would do nothing. ` +
        `If the prompt lies elsewhere, move it into ${config.harness.path}, and see that harness.editable covers it. \`ratchet show ${trial.id}\` has the requests.`,
    );
  }

  const { cost, problem } = await overBudget();
  if (problem) problems.push(problem);
  if (!hasProposer(config)) warnings.push(NO_PROPOSER);
  const units = unitsOf(inSplit(cases, "holdout")).length;
  const sizeOf = (split: "train" | "holdout" | "sealed") => inSplit(cases, split).length;
  const usdPerTrial = cost.gate.usd / Math.max(1, cost.gate.trials);
  const holdout = { units, cases: sizeOf("holdout"), repeats: config.evals.repeats, alpha, usdPerTrial };
  const provesGain = isCertifying(config.gate) && config.gate.objective === "score";
  const details = {
    cases: { train: sizeOf("train"), holdout: sizeOf("holdout"), sealed: sizeOf("sealed") },
    sandbox: snapshot.sandbox,
    model: config.model?.name ?? null,
    proposes: hasProposer(config),
    editable,
    trial,
    forecast: cost.whole,
    /** For a patch that breaks nothing, on an agent with no noise. Null when no gain can be proven. */
    smallestProvableGain: units >= wins ? wins / units : null,
    /** Null when the gate is not asked to prove a gain in score. */
    provable: provesGain ? provableOn(holdout, await measuredNoise(project, state, snapshot, stack)) : null,
    replay: isReplay(snapshot.config),
  };
  return { ok: problems.length === 0, problems, warnings, details, exitCode: problems.length ? 1 : 0 };
}

/** Checks everything that a cycle needs, with one trial. It makes no version. With `oracle`, it checks the Harbor tasks instead. */
export async function validate(
  configFile: string,
  observer: Observer,
  options: { oracle?: boolean } = {},
): Promise<Validation> {
  let project: Project | undefined;
  const warnings: string[] = [];
  try {
    project = await openProject(configFile);
    if (!options.oracle) return await examine(project, observer, warnings);
    const found = await runOracle(project, observer);
    return { ok: found.problems.length === 0, ...found, details: undefined, exitCode: found.problems.length ? 1 : 0 };
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    // With no details, there is no report for them to stand in.
    for (const warning of warnings) observer.say(`Note: ${warning}`);
    return { ok: false, problems: [error.message], warnings, details: undefined, exitCode: error.exitCode };
  } finally {
    await project?.close();
  }
}

type Examined = Awaited<ReturnType<typeof examine>>;
export type Validation = Omit<Examined, "details"> & { details?: Examined["details"]; oracle?: OracleResult[] };

/** As JSON has it. */
export const validationView = ({ exitCode: _exitCode, details, ...result }: Validation) => ({ ...result, ...details });
