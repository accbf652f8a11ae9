// How busy Ratchet keeps a model that takes 2 s, at concurrency 32, where the ideal is 16 trials a second. The harness
// is curl in bubblewrap, under a dollar budget. The model itself notes when each call came and went.
import { askingFiles, PATCH } from "./asking.mjs";
import { sendReply, withModel } from "./model.mjs";
import { mustBe, ratchet, withFolder } from "./project.mjs";

const [MODEL_MS, CONCURRENCY, LEAST] = [2000, 32, 0.9];
const EVAL = { train: 640 };
const CYCLE = { train: 400, holdout: 200 };

/** Runs one command against the model, which fails every third case until the patch has changed its prompt. */
async function watch(sizes, ...command) {
  const calls = [];
  function answer({ messages: [{ content }] }, response) {
    const patched = content.startsWith("Be careful");
    const step = content.includes("holdout") ? "gate" : patched ? "screen" : "baseline";
    const came = performance.now();
    setTimeout(() => {
      sendReply(response, patched || /\d+$/.exec(content)[0] % 3 ? "yes" : "no");
      calls.push({ step, came, went: performance.now() });
    }, MODEL_MS);
  }
  const run = await withModel(answer, (model) => {
    const files = { ...askingFiles(model, sizes, { concurrency: CONCURRENCY }), "careful.diff": PATCH };
    return withFolder(files, (dir) => ratchet(dir, ...command));
  });
  return { ...run, calls };
}

const shareOf = (trials, ms) => (trials * MODEL_MS) / CONCURRENCY / ms;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const whileCalling = (calls) => percent(shareOf(calls.length, calls.at(-1).went - calls[0].came));

function rowOf(name, { calls, seconds }, more) {
  const share = shareOf(calls.length, 1000 * seconds);
  return {
    name,
    target: `at least ${100 * LEAST}% of the ideal rate`,
    measured: percent(share),
    holds: share >= LEAST,
    detail: `${calls.length} trials take ${seconds.toFixed(1)} s from the command's start to its exit. From the first call to the last reply: ${more}.`,
  };
}

async function evalRow() {
  const run = await watch(EVAL, "eval", "--split", "train");
  mustBe("The trials that were scored", run.result.passed + run.result.failed, EVAL.train);
  mustBe("The model calls", run.calls.length, EVAL.train);
  return rowOf("A 2 s model, eval", run, whileCalling(run.calls));
}

async function cycleRow() {
  const run = await watch(CYCLE, "submit", "careful.diff");
  const [{ outcome, spend }] = run.result.cycles;
  mustBe("The cycle's outcome", outcome, "promoted");
  mustBe("The model calls", run.calls.length, spend.trials);
  const steps = ["baseline", "screen", "gate"].map((name) => {
    const calls = run.calls.filter(({ step }) => step === name);
    return `${whileCalling(calls)} in the ${name} (${calls.length} trials)`;
  });
  return rowOf("A 2 s model, a cycle", run, steps.join(", "));
}

export default async () => [await evalRow(), await cycleRow()];
