import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { type FoundAgent, findAgent } from "../adapters/config/find-agent.ts";
import { type FoundCases, findCases, graderFor } from "../adapters/config/find-cases.ts";
import { type FoundModel, findModel } from "../adapters/config/find-model.ts";
import { findPromptfoo, isPromptfooConfig } from "../adapters/config/find-promptfoo.ts";
import { withSetup } from "../adapters/config/find-setup.ts";
import { configText } from "../adapters/config/template.ts";
import { copyOut } from "../adapters/copy-out.ts";
import { packageFile } from "../adapters/package.ts";
import { cycleTrials } from "../core/budget.ts";
import { Config } from "../core/config.ts";
import { InputError } from "../core/errors.ts";
import { splitSizes } from "../core/splits.ts";

export interface InitResult {
  /** The config's absolute path. */
  config: string;
  /** Absolute paths, the config's among them. */
  created: string[];
  /** What a person has to check or fill in. */
  notes: string[];
}

/** The examples under harnesses/ whose cases lie under evals/, as a folder and a glob. The others hold their own. */
const SUITES = new Map([
  ["support-router", { folder: "support", files: "cases.csv" }],
  ["terminal-agent", { folder: "terminal", files: "tasks/**" }],
]);
const ASSUMED_CASES = 200;
const SMALL_SUITE = 150;

/** Writes a config from what the folder holds, or copies an example into it. It never overwrites. */
export async function init(options: { configFile: string; example?: string }): Promise<InitResult> {
  const config = resolve(options.configFile);
  if (existsSync(config)) {
    throw new InputError(
      `${options.configFile} already exists, and init never overwrites. Edit it, remove it, or run init in another folder.`,
    );
  }
  return options.example === undefined ? writeConfig(config) : copyExample(options.example, config);
}

async function writeConfig(config: string): Promise<InitResult> {
  const dir = dirname(config);
  await mkdir(dir, { recursive: true });
  const cases = await findCases(dir);
  const agent = await findAgent(dir, cases?.tasks);
  const promptfoo = cases && isPromptfooConfig(cases.file) ? await findPromptfoo(dir, cases.file) : {};
  const called = agent && findModel(agent.code);
  const model = promptfoo.model ? { ...called, name: called?.name ?? promptfoo.model } : called;
  const { path, command } = promptfoo.agent ?? agent ?? { path: ".", command: "YOUR-AGENT-COMMAND" };
  const harness = { path, command };
  const rows = cases?.rows ?? [];
  const grader = cases?.tasks || (rows.length > 0 && rows.every((row) => row.assert)) ? undefined : graderFor(rows);
  const { evals, proposer } = Config.parse({ harness, evals: { cases: cases?.file ?? "cases.csv" } });
  const caseCount = rows.length || ASSUMED_CASES;
  const text = configText({
    ...(await withSetup(dir, harness)),
    cases: evals.cases.join(),
    input: promptfoo.input,
    grader,
    model: model && (model.name ?? "YOUR-MODEL"),
    trials: Math.ceil(trialsFor(caseCount, cases, evals.repeats, proposer.patches) / 100) * 100,
    caseCount,
    isSmall: caseCount < SMALL_SUITE,
  });
  await writeFile(config, text, { flag: "wx" });
  const notes = [...(promptfoo.agent ? [] : agentNotes(agent)), ...caseNotes(cases, grader), ...modelNotes(model)];
  return { config, created: [config], notes };
}

/** A case that its file places is counted there; a must-pass case is in train. */
function trialsFor(count: number, cases: FoundCases | undefined, repeats: number, patches: number): number {
  const placed = (cases?.rows ?? []).flatMap((row) => (row.mustPass ? "train" : (row.split ?? [])));
  const sizes = splitSizes(count - placed.length);
  for (const split of placed) sizes[split]++;
  // The test of `no-regression`, which a small suite is offered, runs both sides on train too.
  return cycleTrials({ ...sizes, repeats, patches }) + (count < SMALL_SUITE ? 2 * repeats * sizes.train : 0);
}

function* agentNotes(agent: FoundAgent | undefined): Generator<string> {
  if (!agent)
    yield "No agent script was found. Set harness.path to the agent's folder, and replace YOUR-AGENT-COMMAND.";
  else if (agent.input === "argument")
    yield `${agent.script} seems to take an argument, so the command passes {{input}}. Check that it fits.`;
  else if (agent.input === "unknown")
    yield `${agent.script} does not seem to read stdin, where each case's input comes. Check harness.command.`;
}

function* caseNotes(cases: FoundCases | undefined, grader: string | undefined): Generator<string> {
  const ungraded = cases?.rows.filter((row) => row.expected === undefined && !row.assert && !row.task) ?? [];
  if (cases?.tasks)
    yield "The cases are Harbor tasks, which need Docker. The agent runs in each task's own image, so harness.setup must install what it needs there. `ratchet validate --oracle` checks the tasks.";
  if (cases?.others?.length)
    yield `Only ${cases.file} is read. If the files beside it, such as ${cases.others[0]}, hold cases too, set evals.cases to ${dirname(cases.file)}.`;
  if (grader === "llm-rubric")
    yield "The answers are prose, so a model judges each output against them, which costs a call for each trial.";
  if (!cases) yield 'No case file was found. Write cases.csv with the header "input,expected", or set evals.cases.';
  else if (cases.problem) yield cases.problem;
  else if (ungraded.length === cases.rows.length) {
    yield `No expected answers were found in ${cases.file}. Name their column with evals.columns.expected.`;
  } else if (ungraded[0]) {
    yield `${ungraded[0].source} has no answer and no assertion${ungraded[1] ? `, like ${ungraded.length - 1} more` : ""}. Add one, or give evals.grade a value to grade such cases by.`;
  } else if (cases.rows.length < SMALL_SUITE) {
    yield `${cases.file} has fewer than ${SMALL_SUITE} cases, so the gate can prove only a large gain. To take smaller ones, uncertified and with your approval, uncomment \`policy: no-regression\` and \`promotion: approval\` in the config.`;
  }
}

function* modelNotes(model: FoundModel | undefined): Generator<string> {
  if (!model)
    yield "No model call was found. `ratchet run` needs model, proposer.model or proposer.command to write patches.";
  else if (!model.name) yield "The code seems to call a model, but its name was not found. Replace YOUR-MODEL.";
  if (model?.fixedUrl)
    yield `The code calls ${model.fixedUrl} directly. Have it use OPENAI_BASE_URL or ANTHROPIC_BASE_URL, and put that address in model.baseUrl.`;
}

async function copyExample(name: string, config: string): Promise<InitResult> {
  const examples = (await glob("*/ratchet.yaml", { cwd: packageFile("harnesses") })).map(dirname).sort();
  const suite = SUITES.get(name);
  if (!examples.includes(name))
    throw new InputError(`There is no example named "${name}". The examples are: ${examples.join(", ")}.`);
  const dir = dirname(config);
  const files = await glob("**", { cwd: packageFile("harnesses", name) });
  const cases = suite ? await glob(suite.files, { cwd: packageFile("evals", suite.folder) }) : [];
  const copies = [
    ...files.sort().map((file) => ({
      from: packageFile("harnesses", name, file),
      to: file === "ratchet.yaml" ? config : join(dir, file),
    })),
    ...cases.sort().map((file) => ({ from: packageFile("evals", suite?.folder ?? "", file), to: join(dir, file) })),
    // The example runs without its README, and most folders have one already.
  ].filter(({ to }) => !(to === join(dir, "README.md") && existsSync(to)));

  const clash = copies.find(({ to }) => existsSync(to));
  if (clash)
    throw new InputError(
      `${clash.to} already exists, and init never overwrites. Copy the example into an empty folder.`,
    );
  for (const { from, to } of copies) await copyOut(from, to);
  return {
    config,
    created: copies.map(({ to }) => to),
    notes: ["Point the model block at your own endpoint, then run `ratchet validate`."],
  };
}
