import { table } from "../../dist/cli/text/layout.js";
import { STEPS } from "./plan.mjs";

/** Counts items by two of their traits. */
function tally(items, rowOf, columnOf) {
  const counts = {};
  for (const item of items) {
    counts[rowOf(item)] ??= {};
    counts[rowOf(item)][columnOf(item)] = (counts[rowOf(item)][columnOf(item)] ?? 0) + 1;
  }
  return counts;
}

function nameOf(fault) {
  if (typeof fault !== "object") return fault;
  if (fault.kill) return `the kill of ${fault.kill} in ${fault.step}`;
  return fault.disk ? `a full ${fault.disk} disk in ${fault.step}` : `"${fault.kind}" for the ${fault.role}`;
}

export function reportOf({ rounds, skipped, kept }, { seed, seconds }) {
  const faults = rounds.flatMap((round) => round.faults);
  const [kills, model, disks] = ["kill", "role", "disk"].map((key) => faults.filter((fault) => fault[key]));
  const problems = rounds.flatMap((round, index) =>
    round.problems.map(({ check, problem, after }) => ({ round: index + 1, check, problem, after: nameOf(after) })),
  );
  const by = (key) => (fault) => fault[key];
  return {
    ok: problems.length === 0,
    seed,
    seconds,
    kills: kills.length,
    modelFaults: model.length,
    fullDisks: disks.length,
    checks: rounds.reduce((total, { checks }) => total + checks, 0),
    killsByStep: tally(kills, by("step"), by("kill")),
    modelFaultsByKind: tally(model, by("kind"), by("role")),
    fullDisksByStep: tally(disks, by("step"), ({ disk, brief }) => `${disk}, ${brief ? "brief" : "lasting"}`),
    rounds: rounds.map(({ kind, outcome, bound, seconds }) => ({ kind, outcome, budgetBound: bound, seconds })),
    skipped,
    problems,
    kept,
  };
}

function tableOf(title, counts) {
  const names = Object.keys(counts).sort((a, b) => STEPS.indexOf(a) - STEPS.indexOf(b));
  const columns = [...new Set(Object.values(counts).flatMap(Object.keys))].sort();
  const rows = names.map((name) => [name, ...columns.map((column) => String(counts[name][column] ?? "-"))]);
  return rows.length ? [table([title, ...columns], rows), ""] : [];
}

export function textOf(report) {
  const { seed, kills, modelFaults, fullDisks, checks, rounds, seconds, problems } = report;
  const bound = rounds.filter(({ budgetBound }) => budgetBound).length;
  return [
    ...tableOf("kills", report.killsByStep),
    ...tableOf("broken replies", report.modelFaultsByKind),
    ...tableOf("full disks", report.fullDisksByStep),
    ...report.skipped.map((what) => `Skipped ${what}`),
    `Seed ${seed}: ${kills} kills, ${modelFaults} broken replies and ${fullDisks} full disks, in ${seconds} s.`,
    `Rounds: ${rounds.length}, of which ${bound} reached their budget. The checks ran ${checks} times.`,
    ...problems
      .slice(0, 10)
      .map(
        ({ round, check, problem, after }) =>
          `FAILED in round ${round}${after ? `, after ${after}` : ""}: ${check}. ${problem}`,
      ),
    report.ok
      ? "Every check passed."
      : `The project is kept in ${report.kept.join(", ")}. \`--seed ${seed}\` plans the same faults.`,
  ].join("\n");
}
