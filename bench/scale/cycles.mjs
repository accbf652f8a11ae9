// Runs a cycle's real steps in this process, in the workflow's order, over instant trials.
// Usage: node bench/scale/cycles.mjs CONFIG CYCLES
import { createTwoFilesPatch } from "diff";
import { baseline, sync } from "../../dist/activities/baseline.js";
import { check } from "../../dist/activities/check.js";
import { cycleContext } from "../../dist/activities/cycle-context.js";
import { finish, promote } from "../../dist/activities/finish.js";
import { gate, rehearse } from "../../dist/activities/gate.js";
import { propose } from "../../dist/activities/propose.js";
import { screen } from "../../dist/activities/screen.js";
import { takeSnapshot } from "../../dist/activities/snapshot.js";
import { openProject } from "../../dist/adapters/project.js";
import { report } from "./report.mjs";
import { openInstantTrials } from "./world.mjs";

const [config, count] = process.argv.slice(2);
const project = await openProject(config);
const { store } = project;
const trials = await openInstantTrials(project);

/** Of each five cycles the first mends a topic and is promoted, and the others change nothing and lose their screen. */
async function runCycle(number, snapshot, hash) {
  const [id, file] = [`c${number}`, number % 5 === 1 ? `topic${(number + 4) / 5}.txt` : `note${number}.txt`];
  const diff = await store.blobs.putText(createTwoFilesPatch("/dev/null", `b/${file}`, "", `Mind ${file}.\n`));
  const cycle = { id, request: { kind: "submit", title: `Add ${file}`, diff }, replay: false, snapshot: hash };
  await store.ledger.decide(`start:${id}`, () => [{ type: "cycle-started", cycle }]);
  const now = () => cycleContext({ project, snapshotOf: async () => snapshot }, id);
  async function race(step, ...rest) {
    for (;;) {
      const turn = await step(await now(), ...rest);
      if ("won" in turn) return turn.won;
      await trials.run(snapshot, (await store.blobs.getJson(turn.batch)).trials, id);
    }
  }
  await sync(await now());
  await race(baseline);
  const { patch } = await propose(await now());
  if (await check(await now(), patch)) await race(screen, patch);
  await ((await race(rehearse)) && (await race(gate)) ? promote : finish)(await now());
}

await report(async () => {
  const snapshot = await takeSnapshot(project);
  const hash = await store.blobs.putJson(snapshot);
  const before = (await store.ledger.state()).cycles.size;
  for (let number = before + 1; number <= before + Number(count); number++) await runCycle(number, snapshot, hash);
  return { versions: (await store.ledger.state()).versions.size, trials: (await store.spentSince("")).trials };
});
await Promise.all([trials.close(), project.close()]);
