import { setTimeout as sleep } from "node:timers/promises";
import { problemsIn } from "./checks.mjs";
import { gather, gatherFiles, leftoversOf } from "./evidence.mjs";

/** Well within the time limit of a trial. */
const LONGEST_HOLD_MS = 4000;

/** Runs all the checks after each fault, one fault at a time, while the round goes on. */
export function createInspector(round, terms) {
  const { engine } = round;
  const [faults, problems] = [[], []];
  let [queue, checking, earlier, checks] = [Promise.resolve(), undefined, [], 0];

  async function check(leftovers, after, over = false) {
    const seen = { ...(await gather(round)), ...terms, leftovers, earlier, faults, over };
    if (over) Object.assign(seen, await gatherFiles(round.project, seen.versions));
    const isNew = (found) => !problems.some(({ problem }) => problem === found.problem);
    for (const found of terms.calm ? problemsIn(seen).filter(isNew) : []) problems.push({ ...found, after });
    earlier = seen.trials;
    checks += 1;
    return seen;
  }

  /** Until what a fault has doomed is gone, it may still be answered in vain. */
  function note({ strike: _, doomed = [], problem, ...rest }) {
    const fault = { inFlight: 0, ...rest, until: Number.POSITIVE_INFINITY };
    faults.push(fault);
    if (problem) problems.push({ check: "the command ends well", problem, after: fault });
    const running = async () => (await engine.containersOf(doomed)).filter(({ State }) => State === "running");
    const gone = leftoversOf(() => doomed, engine && running);
    return async () => {
      checking = gone.then((leftovers) => check(leftovers, fault));
      await checking;
      [fault.until, checking] = [Date.now(), undefined];
    };
  }
  const enqueue = (job) => (queue = queue.then(job));

  return {
    faults,
    problems,
    checks: () => checks,
    after: (fault) => void enqueue(note(fault)),
    /** For a fault during which no check could run. `strike` gives the fault, once it is over. */
    aside(strike) {
      const struck = enqueue(strike);
      enqueue(async () => (await struck) && note(await struck)());
      return struck;
    },
    /** The model waits for this, or a cycle would be over before its first few checks were. */
    hold: () => checking && Promise.race([checking, sleep(LONGEST_HOLD_MS)]),
    settled: () => queue,
    final: (leftovers) => check(leftovers, "the round's end", true),
  };
}
