// Ten times the history, on one suite: a further cycle, `verify` and `replay` on real cycles over instant trials, and
// `status` and the dashboard on a ledger that is longer still.
import { join } from "node:path";
import { grouped } from "../../dist/core/format.js";
import { withFolder } from "../speed/project.mjs";
import { growthRows, ratchet, runCycles, script } from "./growth.mjs";
import { lengthenLedger } from "./long-ledger.mjs";
import { writeProject } from "./world.mjs";

const [CASES, TOPICS] = [1000, 24];
/** Early cycles run more trials, so it takes over ten times the cycles to get ten times the trials. */
const [FEW, MANY, LONG] = [5, 110, 500];

function audited(config, before, cycles) {
  runCycles(config, cycles - before - 1);
  const cycle = runCycles(config, 1);
  const audits = () => ({ verify: ratchet(config, "verify"), replay: ratchet(config, "replay", `c${cycles - 4}`) });
  // The first round only lets each command keep its compiled code.
  if (before === 0) audits();
  const runs = { "a cycle's steps": cycle, ...audits() };
  if (runs.replay.result.outcome !== "promoted") throw new Error("Expected a promotion to replay.");
  return { runs, trials: cycle.result.trials };
}

async function browsed(config, cycles) {
  const entries = await lengthenLedger(config, cycles);
  const runs = () => ({ status: ratchet(config, "status"), dashboard: script("browse", config) });
  if (cycles === LONG) runs();
  return { runs: runs(), entries };
}

const rowsOf = (sizes, small, large) =>
  Object.keys(small.runs).flatMap((name) =>
    growthRows(`${name}, 10× history`, sizes, [small.runs[name], large.runs[name]]),
  );

export default () =>
  withFolder({}, async (scratch) => {
    const config = writeProject(join(scratch, "project"), { cases: CASES, topics: TOPICS });
    const [few, many] = [audited(config, 0, FEW), audited(config, FEW, MANY)];
    if (many.trials < 10 * few.trials) throw new Error(`${many.trials} trials are not ten times ${few.trials}.`);
    const [long, longer] = [await browsed(config, LONG), await browsed(config, 10 * LONG)];
    const span = (from, to, noun) => `${grouped(from)} → ${grouped(to)} ${noun}`;
    return [
      ...rowsOf(`${span(FEW, MANY, "cycles")}, ${span(few.trials, many.trials, "trials")}`, few, many),
      ...rowsOf(`${span(LONG, 10 * LONG, "cycles")}, ${span(long.entries, longer.entries, "entries")}`, long, longer),
    ];
  });
