// Scores every arm on the sealed cases, which no optimiser was given.
import { join } from "node:path";
import { mean, sum, wilson } from "../../dist/core/stats.js";
import { VOTING } from "./plan.mjs";
import { runCase } from "./suite.mjs";

/** The most common output. A tie goes to the one that came first. */
export function majority(trials) {
  const votes = ({ output }) => trials.filter((trial) => trial.output === output).length;
  const winner = trials.reduce((best, trial) => (votes(trial) > votes(best) ? trial : best));
  return { right: winner.right, tokens: sum(trials.map(({ tokens }) => tokens)) };
}

/** The mean difference on the same cases, with its 95% interval by the normal approximation. */
export function paired(trials, others) {
  const differences = trials.map(({ right }, index) => right - others[index].right);
  const gain = mean(differences);
  const variance = sum(differences.map((each) => (each - gain) ** 2)) / (differences.length - 1);
  const margin = 1.96 * Math.sqrt(variance / differences.length);
  return { gain, interval: [gain - margin, gain + margin] };
}

const tokensOf = (trials) => mean(trials.map(({ tokens }) => tokens));

export async function score(suite, ask) {
  const cases = suite.inSplit("sealed");
  async function onEach(trial) {
    const trials = [];
    for (const each of cases) trials.push(await trial(each));
    return trials;
  }
  const scored = (harness) => onEach((each) => runCase(suite, harness, each, ask));

  const unchanged = await scored(suite.unchanged);
  const gepa = await scored(join(suite.dir, "gepa", "harness"));
  const ratchet = await scored(join(suite.dir, "ratchet", "harness"));
  const votes = Math.max(VOTING.least, Math.round(tokensOf(ratchet) / tokensOf(unchanged)));
  const voting = await onEach(async (each) => {
    const trials = [];
    for (let seed = 1; seed <= votes; seed++) {
      const override = { temperature: VOTING.temperature, seed };
      trials.push(await runCase(suite, suite.unchanged, each, ask, { override }));
    }
    return majority(trials);
  });

  const arms = Object.entries({ unchanged, voting, gepa, ratchet }).map(([arm, trials]) => {
    const rate = mean(trials.map(({ right }) => Number(right)));
    const interval = wilson(rate, cases.length);
    return { arm, rate, interval, tokens: tokensOf(trials), overUnchanged: paired(trials, unchanged) };
  });
  return { cases: cases.length, votes, arms, ratchetOverGepa: paired(ratchet, gepa) };
}

const points = (share) => (100 * share).toFixed(1);
const within = (value, [low, high]) => `${points(value)} (${points(low)} to ${points(high)})`;

export function tableOf({ cases, votes, arms, ratchetOverGepa }) {
  const rows = arms.map(({ arm, rate, interval, tokens, overUnchanged }) => [
    arm === "voting" ? `majority of ${votes}` : arm,
    within(rate, interval),
    within(overUnchanged.gain, overUnchanged.interval),
    Math.round(tokens),
  ]);
  const head = [[`${cases} sealed cases`, "right, %", "gain, points", "tokens a case"], Array(4).fill("---")];
  const table = [...head, ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
  return `${table}\n\nRatchet over GEPA: ${within(ratchetOverGepa.gain, ratchetOverGepa.interval)} points.`;
}
