// How well the signals pick out failed runs, and how near they land to a labelled root cause.
// Usage: RATCHET_DATA=FOLDER npm run bench:triage [-- --json]

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { tauBench } from "../dist/adapters/traces/logs/tau-bench.js";
import { mean } from "../dist/core/stats.js";
import { triage } from "../dist/core/traces/signals/triage.js";

const [TOP, NEAR] = [0.2, 2];

if (!process.env.RATCHET_DATA) {
  console.error(
    "Set RATCHET_DATA to the folder with traces/tau-bench and labelled/agentrx-tau. See docs/benchmarks.md.",
  );
  process.exit(2);
}

function load(path) {
  const bytes = readFileSync(join(process.env.RATCHET_DATA, path));
  return JSON.parse(path.endsWith(".gz") ? gunzipSync(bytes) : bytes);
}

/** The reader is given the messages alone, so no reward can reach a signal. */
function triaged({ task_id, traj, reward }) {
  const [trace] = tauBench.read({ task_id, traj });
  return { task: task_id, traj, steps: trace.steps, failed: reward < 1, ...triage(trace) };
}

/** The failed runs among the top ones. Runs that tie at the edge count in proportion. */
function failedInTop(runs, rank, top) {
  const edge = runs.map(rank).sort((a, b) => b - a)[top - 1];
  const [above, tied] = [runs.filter((run) => rank(run) > edge), runs.filter((run) => rank(run) === edge)];
  return above.filter((run) => run.failed).length + (top - above.length) * mean(tied.map((run) => Number(run.failed)));
}

function sampling(runs) {
  const top = Math.round(TOP * runs.length);
  const ranks = {
    triage: (run) => run.score,
    "longest first, by messages": (run) => run.traj.length,
    "longest first, by characters": (run) => JSON.stringify(run.traj).length,
    random: () => 0,
  };
  return Object.entries(ranks).map(([order, rank]) => ({ order, failed: failedInTop(runs, rank, top), of: top }));
}

function rootCauses() {
  const labels = load("labelled/agentrx-tau/tau_ground_truth.json");
  const runs = load("labelled/agentrx-tau/tau_dataset_failed.json.gz").map((run) => {
    const { failures, root_cause } = labels.find(({ trajectory_id }) => trajectory_id === run.task_id);
    const cause = failures.find(({ failure_id }) => failure_id === root_cause.failure_id).step_number;
    const { steps, signals } = triaged(run);
    if (steps.length !== run.traj.length) throw new Error(`The steps of run ${run.task_id} are not its messages.`);
    const marked = new Set(signals.filter(({ kind }) => kind !== "satisfaction").map(({ step }) => step));
    const near = steps.filter((_, index) => Math.abs(index + 1 - cause) <= NEAR).length;
    // The chance that as many steps, drawn at random, all miss.
    const miss = [...marked].reduce((p, _, drawn) => p * Math.max(0, 1 - near / (steps.length - drawn)), 1);
    return { hit: [...marked].some((step) => Math.abs(step - cause) <= NEAR), marked: marked.size, chance: 1 - miss };
  });
  return {
    runs: runs.length,
    withSignal: runs.filter(({ marked }) => marked).length,
    near: runs.filter(({ hit }) => hit).length,
    byChance: runs.length * mean(runs.map(({ chance }) => chance)),
    stepsMarked: mean(runs.map(({ marked }) => marked)),
  };
}

const airline = load("traces/tau-bench/gpt-4o-airline.json.gz").map(triaged);
// The even tasks had a part in setting the weights.
const samples = { "all tasks": airline, "odd tasks, never tuned on": airline.filter(({ task }) => task % 2 === 1) };
const result = {
  sampling: Object.entries(samples).map(([runs, of]) => ({ runs, orders: sampling(of) })),
  rootCauses: rootCauses(),
};
if (process.argv.includes("--json")) console.log(JSON.stringify(result));
else {
  for (const { runs, orders } of result.sampling) {
    console.log(`τ-bench airline, ${runs}: failed runs in the top 20%`);
    for (const { order, failed, of } of orders)
      console.log(
        `  ${order.padEnd(30)}${failed.toFixed(1).padStart(5)} of ${of}  ${((100 * failed) / of).toFixed(0)}%`,
      );
  }
  const { runs, withSignal, near, byChance, stepsMarked } = result.rootCauses;
  console.log(
    `\nAgentRx retail: ${withSignal} of ${runs} failed runs have a signal of trouble, on ${stepsMarked.toFixed(1)} steps a run.`,
  );
  console.log(
    `One lands within ${NEAR} steps of the root cause in ${near}; as many steps at random would in ${byChance.toFixed(1)}.`,
  );
}
