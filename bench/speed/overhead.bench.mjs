// An instant command on 1,000 cases: `ratchet eval` in bubblewrap, beside promptfoo and a bare loop, which have no
// sandbox. Each is timed from its start to its exit, in turns, and the median of the rounds counts.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { median, mustBe, ratchet, timed, withFolder } from "./project.mjs";
import { promptfooIn } from "./promptfoo.mjs";
import { VERSION } from "./promptfoo-install.mjs";

const [CASES, CONCURRENCY, ROUNDS] = [1000, 8, 3];
const BARE_LOOP = fileURLToPath(new URL("bare-loop.mjs", import.meta.url));

export const cases = Array.from({ length: CASES }, (_, n) => ({
  input: `question ${n}`,
  expected: `on question ${n}`,
}));
export const FILES = {
  "agent/answer.sh": 'echo "on $1"\n',
  "cases.jsonl": cases.map((each) => JSON.stringify({ ...each, split: "train" })).join("\n"),
  "ratchet.yaml": {
    harness: { path: "agent", command: "sh answer.sh {{input}}" },
    evals: { cases: "cases.jsonl", repeats: 1 },
    sandbox: "bubblewrap",
    concurrency: CONCURRENCY,
  },
};

const firstEval = () =>
  withFolder(FILES, async (dir) => {
    const run = await ratchet(dir, "eval", "--split", "train");
    mustBe("The trials that ran in Ratchet", run.result.spend.trials, CASES);
    mustBe("The cases that passed in Ratchet", run.result.passed, CASES);
    return run;
  });

async function bareLoop(dir) {
  const args = [BARE_LOOP, join(dir, "cases.jsonl"), `${CONCURRENCY}`, "sh", "answer.sh"];
  const run = await timed(process.execPath, args, { cwd: join(dir, "agent") });
  mustBe("The cases that passed in the bare loop", Number(run.stdout), CASES);
  return run;
}

function summary(runs) {
  const [seconds, cpu] = [median(runs.map((run) => run.seconds)), median(runs.map((run) => run.cpu))];
  return { seconds, text: `${seconds.toFixed(1)} s (${cpu.toFixed(1)} s of processor time)` };
}

export default () =>
  withFolder(FILES, async (dir) => {
    const promptfoo = await promptfooIn(join(dir, "agent"), "sh answer.sh", CONCURRENCY);
    // Its first start makes its database and reads its modules from the disk, and is not held against it.
    await promptfoo(cases.slice(0, 1));
    const runs = { ratchet: [], promptfoo: [], bare: [] };
    for (let round = 0; round < ROUNDS; round++) {
      runs.ratchet.push(await firstEval());
      runs.promptfoo.push(await promptfoo(cases));
      runs.bare.push(await bareLoop(dir));
    }
    const own = summary(runs.ratchet);
    const row = (name, title, other, least) => ({
      name: `Instant command, against ${name}`,
      target: `at least ${least}× its rate`,
      measured: `${(other.seconds / own.seconds).toFixed(2)}×`,
      holds: other.seconds / own.seconds >= least,
      detail: `${CASES} cases at concurrency ${CONCURRENCY} take Ratchet ${own.text}, and ${title} ${other.text}.`,
    });
    return [
      row("promptfoo", `promptfoo ${VERSION}`, summary(runs.promptfoo), 2),
      row("a bare loop", "the loop", summary(runs.bare), 0.5),
    ];
  });
