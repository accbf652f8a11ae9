// Ten times the cases: loading them, `eval`, a cycle's steps, and `verify` and `replay` of that cycle.
import { join } from "node:path";
import { takeSnapshot } from "../../dist/activities/snapshot.js";
import { openProject } from "../../dist/adapters/project.js";
import { grouped } from "../../dist/core/format.js";
import { repeatNumbers, trialsOf } from "../../dist/core/trial.js";
import { inSplit } from "../../dist/core/units.js";
import { withFolder } from "../speed/project.mjs";
import { growthRows, ratchet, runCycles } from "./growth.mjs";
import { openInstantTrials, writeProject } from "./world.mjs";

function expectThat(holds, what) {
  if (!holds) throw new Error(`Expected ${what}.`);
}

function loading(config, cases) {
  const list = () => ratchet(config, "cases", "list");
  const [first, again] = [list(), list()];
  expectThat(first.result.length === cases, "every case to be listed");
  return { "first cases list": first, "cases list again": again };
}

function evaluating(config) {
  const run = ratchet(config, "eval", "--repeat", "1");
  expectThat(run.result.passed > 0 && run.result.errors + run.result.cached === 0, "every trial to run");
  return { eval: run };
}

async function cached(config) {
  ratchet(config, "eval", "--limit", "1");
  const project = await openProject(config);
  const [snapshot, trials] = [await takeSnapshot(project), await openInstantTrials(project)];
  const { live } = await project.store.ledger.state();
  const cases = inSplit(snapshot.cases, "train", "holdout");
  await trials.run(snapshot, trialsOf(live.tree, cases, repeatNumbers.reference(1)), "command:bench");
  await Promise.all([trials.close(), project.close()]);
  const run = ratchet(config, "eval", "--repeat", "1");
  expectThat(run.result.cached === cases.length, "every trial to be stored");
  return { "cached eval": run };
}

function cycling(config) {
  const cycle = runCycles(config, 1);
  expectThat(cycle.result.versions === 2, "a promotion");
  return { "a cycle's steps": cycle, verify: ratchet(config, "verify"), replay: ratchet(config, "replay", "c1") };
}

/** With the smaller number of cases. */
const PARTS = [
  [loading, 10_000],
  [evaluating, 300],
  [cached, 10_000],
  [cycling, 4000],
];

export default () =>
  withFolder({}, async (scratch) => {
    const rows = [];
    for (const [part, least] of PARTS) {
      const runs = [];
      // The first round only lets each command keep its compiled code.
      for (const cases of [200, least, 10 * least])
        runs.push(await part(writeProject(join(scratch, `${part.name}-${cases}`), { cases }), cases));
      const [, small, large] = runs;
      const sizes = `${grouped(least)} → ${grouped(10 * least)} cases`;
      for (const name of Object.keys(small))
        rows.push(...growthRows(`${name}, 10× cases`, sizes, [small[name], large[name]]));
    }
    return rows;
  });
