import { setTimeout as sleep } from "node:timers/promises";

/**
 * Plays the user: `ratchet run`, then `ratchet apply`. A command that was killed is given again. So is one that the
 * full disk stopped, once there is room, if it said so plainly. Any other failure is a problem.
 */
export function playUser({ project, store, disk }) {
  const problems = [];
  let [current, stops, gaveUp] = [undefined, 0, false];

  async function insist(name, isDone = () => false) {
    while (!gaveUp && !isDone()) {
      const since = Date.now();
      current = project.start(name, "--json");
      const { code, signal, stdout, stderr } = await current.ended;
      if (code === 0) return true;
      if (signal === "SIGKILL") continue;
      const message = stdout.startsWith("{") ? JSON.parse(stdout).error?.message : undefined;
      if (!(code === 1 && disk.wasFullSince(since) && /is full\b.*Free some space/.test(message))) {
        problems.push(`\`ratchet ${name}\` ended with ${signal ?? code}: ${message ?? stderr.slice(-600)}`);
        return false;
      }
      stops += 1;
      while (disk.isFull()) await sleep(50);
    }
    return !gaveUp;
  }

  // Once the cycle has been reported, another `run` would begin the next.
  const reported = () => store.ledger().some(({ key }) => key === "c1:reported");
  const done = insist("run", reported).then((ran) => ran && insist("apply"));
  return {
    done,
    problems,
    command: () => current?.member,
    /** How many commands a full disk has stopped. */
    stops: () => stops,
    giveUp() {
      gaveUp = true;
    },
  };
}
