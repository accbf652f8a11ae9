import { setTimeout as sleep } from "node:timers/promises";
import { stepAt } from "./plan.mjs";
import { CONCURRENCY } from "./project.mjs";
import { PATIENCE_MS, within } from "./waiting.mjs";

const LOOK_EVERY_MS = 10;
/** The command gives up on a host that dies five times with nothing done in between, and is right to. */
const MOST_IN_ONE_PLACE = 3;

/** Carries out a round's points in order. One that the round has left behind, for want of a victim, is dropped. */
export async function strikeAll(points, { store, victims, user, disk, calm, inspector, isOver }) {
  const reached = (point) => {
    const { entries, trials } = store.position();
    return store.exists() && entries >= point.entries && trials >= point.trials;
  };
  const until = (condition, everyMs = LOOK_EVERY_MS) =>
    within(Number.POSITIVE_INFINITY, () => isOver() || condition(), everyMs);
  function stepNow() {
    const keys = store.ledger().map(({ key }) => key);
    const step = stepAt(keys, store.position().trials, calm);
    return ["start-up", "wind-up", "apply"].includes(step) || victims.hostIsReady() ? step : "host start";
  }

  /** The first entry and a host's death are both followed by a host's start. Other points wait until that is over. */
  function isTime({ step }) {
    if (step === "host start") return victims.hostIsReady() === false && victims.hostHasServer();
    return stepNow() !== "host start";
  }

  async function killAt(point, next) {
    const isLate = () => point.step === "host start" && next && reached(next) && stepNow() !== "host start";
    await until(() => isTime(point) || isLate(), 50);
    await sleep(point.jitterMs);
    do {
      const blow = !isOver() && (await victims.find(point.victim));
      const step = blow && stepNow();
      if (blow && (await blow.strike())) return inspector.after({ kill: point.victim, step, ...blow });
      await sleep(2 * LOOK_EVERY_MS);
    } while (!isOver() && !(next && reached(next) && next.step !== point.step));
  }

  /** A brief one the product may ride out. A lasting one must stop the command, unless it needs no more room. */
  function fillAt({ disk: which, brief, briefMs, jitterMs }) {
    return inspector.aside(async () => {
      await sleep(jitterMs);
      if (isOver()) return undefined;
      const [step, stops] = [stepNow(), user.stops()];
      const stopped = () => isOver() || user.stops() > stops;
      const hung = await disk.during(which, async () =>
        brief ? sleep(briefMs) : !(await within(PATIENCE_MS, stopped)),
      );
      const problem = hung && "On a full disk the command neither ended nor said why.";
      return { disk: which, brief, step, problem, doomed: [], inFlight: 2 * CONCURRENCY };
    });
  }

  let [place, blows] = ["", 0];
  const placeNow = () => JSON.stringify(store.position());
  for (const [index, point] of points.entries()) {
    await until(() => reached(point) && (blows < MOST_IN_ONE_PLACE || placeNow() !== place));
    if (isOver()) return;
    await (point.disk ? fillAt(point) : killAt(point, points[index + 1]));
    blows = placeNow() === place ? blows + 1 : 1;
    place = placeNow();
  }
}
