import type { Case } from "../../core/case.ts";
import { copiedCases } from "../../core/check/copied.ts";
import { clip } from "../../core/format.ts";
import { firstThatFit, section } from "../../core/mining/question.ts";
import { UNUSABLE } from "../../core/outcome.ts";
import { applyEdits } from "../../core/patch/edits.ts";
import { exchangeOf, labelsOf } from "../../core/proposing/guided/exchange.ts";
import { MOVES, type Scene } from "../../core/proposing/guided/moves.ts";
import { promptFileIn, userTurnIn } from "../../core/proposing/guided/wiring.ts";
import { replyText, SILENCE } from "../../core/proposing/reply.ts";
import { fenced } from "../../core/proposing/text.ts";
import { trainSide } from "../../core/reference.ts";
import { known, stackTree } from "../../core/state.ts";
import type { Trace } from "../../core/trace.ts";
import { type Trial, trialId, trialsOf } from "../../core/trial.ts";
import { inSplit } from "../../core/units.ts";
import { ask } from "../ask.ts";
import { prompt, sections } from "../brief.ts";
import type { CycleContext } from "../cycle-context.ts";
import { layOut } from "./model.ts";
import type { Attempt, Task } from "./proposer.ts";

const TOKENS_AN_EXAMPLE = 25;
const MOST_EXAMPLES = 30;
const TRACES_COMPARED = 5;
const LONGEST_TEXT = 600;

type Run = { case: Case; trial: Trial; trace: Trace };

/** Up to `most` of the cases, each with a trial on the first of the trees that has run it. */
async function runsOf({ store, snapshot, config }: CycleContext, trees: string[], cases: Case[], most = cases.length) {
  const runs: Run[] = [];
  for (const each of cases) {
    for (const ref of trees.flatMap((tree) => trialsOf(tree, [each], trainSide(tree, config.evals.repeats).repeats))) {
      const found = await store.trials.get(trialId(snapshot.context, ref));
      if (!found || found.trial.status === "error" || found.trace.pruned) continue;
      runs.push({ case: each, ...found });
      break;
    }
    if (runs.length === most) break;
  }
  return runs;
}

function lineOf({ case: { input, expected }, trial, trace }: Run): string {
  const [call] = trace.calls;
  const cut = call?.finishReason === "length" ? " (cut off)" : "";
  const reply = clip(call?.reply?.content ?? trace.output, LONGEST_TEXT) + cut;
  const wanted = expected ? { rightAnswer: expected } : { grader: trial.reason };
  return JSON.stringify({ input: clip(input, LONGEST_TEXT), reply, ...(trial.status !== "pass" && wanted) });
}

/** Undefined when the agent is not of the simple kind that the moves are for. */
async function sceneOf(context: CycleContext, task: Task) {
  const { snapshot, state, config, cycle } = context;
  const train = inSplit(snapshot.cases, "train");
  const sample = await runsOf(context, [stackTree(state)], train, TRACES_COMPARED);
  const exchange = exchangeOf(sample.map(({ trace }) => trace));
  if (!exchange || exchange.system.length > task.room / 2) return undefined;

  // A screen does not run the cases that are shown, so a staged tree may not have run them yet.
  const base = state.versions.get(cycle.base?.version ?? "")?.tree ?? [];
  const trees = [...state.stack.map(({ tree }) => tree).reverse(), base].flat();
  const shown = train.filter(({ unit }) => task.shown.includes(unit));
  const runs = await runsOf(context, trees, shown);
  const failed = runs.filter(({ trial }) => trial.status === "fail");
  const harness = { tree: task.tree, editable: config.harness.editable };
  const { maxOutputTokens } = known(config.proposer.model ?? config.model, "a model");
  const scene: Scene = {
    exchange,
    turn: userTurnIn(harness),
    promptFile: promptFileIn(harness, exchange.system),
    labels: labelsOf(
      exchange,
      train.map((each) => ({ expected: each.expected, failed: failed.some((run) => run.case === each) })),
    ),
    mostExamples: Math.min(MOST_EXAMPLES, Math.floor(maxOutputTokens / TOKENS_AN_EXAMPLE)),
    // Train alone: what is dropped here shows in the patch, and so would tell of a held-out case.
    copies(text) {
      const after = new Map([["text", { content: Buffer.from(text), executable: false }]]);
      return copiedCases({ before: new Map(), after, cases: train }).reason !== undefined;
    },
  };
  const evidence = sections(
    `# The assistant's instructions\n\n${fenced(exchange.system)}`,
    section("Right replies", firstThatFit(runs.filter((run) => !failed.includes(run)).map(lineOf), task.room / 12)),
    section("Wrong replies", firstThatFit(failed.map(lineOf), task.room / 4)),
  );
  return { scene, evidence };
}

/**
 * Asks a small model for words alone, and makes the edit itself. Undefined when the task's first mechanism has no such
 * question, or the harness has no place for its edit.
 */
export async function guidedAttempt(context: CycleContext, task: Task): Promise<Attempt | undefined> {
  const mechanism = task.menu[0]?.name ?? "";
  const found = MOVES[mechanism] && !task.slip ? await sceneOf(context, task) : undefined;
  const move = found && MOVES[mechanism]?.(found.scene);
  if (!found || !move) return undefined;

  // What all the questions share comes first, where a prompt cache keeps it.
  const answer = await ask(context, "proposer", task.slot, {
    system: prompt("guided"),
    user: sections(found.evidence, prompt(move.prompt), move.wanted ?? ""),
    schema: move.schema,
    temperature: 0.5,
    takesPart: true,
    review(reply) {
      const made = move.make(reply);
      return "complaint" in made ? made.complaint : undefined;
    },
  });
  if ("problem" in answer) return { none: `${UNUSABLE} ${answer.problem}`, tooLong: answer.tooLong };
  const made = move.make(answer.value);
  if ("complaint" in made) return { none: `${UNUSABLE} ${made.complaint}` };
  const applied = applyEdits(task.tree, [made.edit]);
  if ("problem" in applied) return undefined;

  // For training, it is put as a model would have been asked for the whole patch.
  const said = { ...SILENCE, mechanism, title: made.title };
  const { question, desk } = layOut(context.config, task);
  return { tree: applied.tree, said, brief: { ...question(desk, "", 0), reply: replyText(said, [made.edit]) } };
}
