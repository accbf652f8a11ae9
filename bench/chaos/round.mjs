import { createFiller } from "./disk.mjs";
import { leftoversOf } from "./evidence.mjs";
import { kill } from "./family.mjs";
import { freeAddress, startFleet } from "./fleet.mjs";
import { createInspector } from "./inspector.mjs";
import { startModel } from "./model.mjs";
import { makeProject } from "./project.mjs";
import { watchStore } from "./store.mjs";
import { strikeAll } from "./striker.mjs";
import { playUser } from "./user.mjs";
import { createVictims } from "./victims.mjs";
import { PATIENCE_MS, within } from "./waiting.mjs";

/**
 * One new project, taken from its first command to `apply` under the faults of `plan`. `setting.calm` is what the same did
 * with no fault. Gives the faults that fell, the problems that they caused, and all that was seen at the end.
 */
export async function playRound({ setting, place, plan, random, signal }) {
  const { budget, calm, engine, dollarsBind } = setting;
  const round = { engine, calm, random, disk: createFiller(place.disks) };
  const inspector = createInspector(round, { calm, budget, dollarsBind });
  const model = await startModel({ faults: plan.modelFaults, onFault: inspector.after, beforeReply: inspector.hold });
  const address = setting.fleet && (await freeAddress());
  const variables = { ...engine?.variables, ...(address && { TEMPORAL_ADDRESS: address }) };
  const project = makeProject({ ...place, ...setting, baseUrl: model.baseUrl, variables });
  const store = watchStore(project.dir);
  Object.assign(round, { model, project, store, inspector });

  let over = false;
  try {
    round.fleet = address && (await startFleet(project, address));
    const user = playUser(round);
    round.user = user;
    const ended = user.done.finally(() => (over = true));
    const striking = strikeAll(plan.points, { ...round, victims: createVictims(round), isOver: () => over });
    Promise.all([ended, striking]).catch(() => (over = true));

    const isDecided = () => over || signal.aborted || inspector.problems.length > 0;
    const progress = () => JSON.stringify([store.position(), inspector.faults.length]);
    for (let last = progress(); !isDecided(); last = progress()) {
      if (await within(2 * PATIENCE_MS, () => isDecided() || progress() !== last, 200)) continue;
      user.problems.push(`Nothing happened for ${(2 * PATIENCE_MS) / 1000} seconds.`);
      break;
    }
    signal.throwIfAborted();
    let seen;
    if (over) {
      await Promise.all([ended, striking]);
      await inspector.settled();
      if (round.fleet) await round.fleet.stop();
      const containers = engine && (() => engine.containersOf(project.family.ever()));
      seen = await inspector.final(await leftoversOf(project.family.list, containers));
    }
    const own = user.problems.map((problem) => ({ check: "the command ends well", problem }));
    return { seen, faults: inspector.faults, checks: inspector.checks(), problems: [...own, ...inspector.problems] };
  } finally {
    over = true;
    round.user?.giveUp();
    if (round.fleet) round.fleet.abandon();
    await within(PATIENCE_MS, () => project.family.list().map(kill).length === 0);
    await inspector.settled().catch(() => {});
    model.close();
    store.close();
  }
}
