import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { randomOf } from "../gate/random.mjs";
import { mountDisks } from "./disk.mjs";
import { createPlanner } from "./plan.mjs";
import { playRound } from "./round.mjs";
import { createSettings } from "./settings.mjs";

const KILLS_A_ROUND = 17;
const NO_FAULTS = { points: [], modelFaults: [] };

const killsIn = ({ faults }) => faults.filter(({ kill }) => kill).length;

function endOf(seen) {
  const events = seen?.ledger.flatMap((entry) => entry.events) ?? [];
  const outcome = events.find(({ end }) => end)?.end.outcome ?? "unfinished";
  return { outcome, bound: outcome === "budget-exhausted" || events.some(({ type }) => type === "search-cut-short") };
}

/** Plays rounds, `jobs` at a time, until `kills` processes have been killed or a check has failed. */
export async function runCampaign({ seed, kills, kinds, hangs, jobs, timeout, say, signal }) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ratchet-chaos-")));
  const [rounds, skipped, kept] = [[], new Set(), []];
  let projects = 0;

  async function play(name, setting, planFor) {
    const own = join(root, String(++projects));
    const disks = setting.disks ? mountDisks(own) : {};
    if (disks.missing) skipped.add(`a full disk: ${disks.missing}`);
    const { store = own, tmp = own } = disks.paths ?? {};
    const place = { dir: join(store, "project"), tmp: join(tmp, "tmp"), disks: disks.paths };
    try {
      const plan = planFor({ ...setting, disks: disks.paths && setting.disks });
      const random = randomOf("victims", seed, name);
      const result = await playRound({ setting: { ...setting, timeout }, place, plan, random, signal });
      if (result.problems.length) {
        // The small disks end with the round.
        kept.push(join(root, name));
        cpSync(place.dir, kept.at(-1), { recursive: true });
        writeFileSync(join(kept.at(-1), "chaos.json"), JSON.stringify({ plan, ...result }, null, 1));
        say(`A check failed in ${kept.at(-1)}: ${result.problems[0].problem}`);
      }
      return result;
    } finally {
      disks.unmount?.();
      rmSync(own, { recursive: true, force: true });
    }
  }

  async function playCalmly(setting) {
    const { seen, problems } = await play("undisturbed", setting, () => NO_FAULTS);
    if (problems.length) throw new Error(`The undisturbed run failed. ${problems[0].problem}`);
    return seen;
  }
  const settings = await createSettings({ playCalmly, skip: (what) => skipped.add(what), say });
  const plan = createPlanner(randomOf("plan", seed), { hangs });
  const playing = new Set();
  const errors = [];
  // A kill whose victim never showed goes to a later round.
  let unplanned = kills;

  async function playNext(kind, setting) {
    const [number, count, since] = [rounds.push({ faults: [] }), Math.min(KILLS_A_ROUND, unplanned), Date.now()];
    unplanned -= count;
    const { seen, ...result } = await play(`round-${number}`, setting, (own) => plan(own, count));
    const round = { kind, ...endOf(seen), seconds: Math.round((Date.now() - since) / 1000), ...result };
    rounds[number - 1] = round;
    unplanned += count - killsIn(round);
    say(`Round ${number} (${kind}): ${round.outcome} after ${killsIn(round)} kills and ${round.seconds} s.`);
  }

  try {
    for (let turn = 0, passed = 0; kept.length + errors.length === 0 && passed < kinds.length; turn++) {
      while (playing.size >= jobs || (unplanned === 0 && playing.size > 0)) await Promise.race(playing);
      if (unplanned === 0 || kept.length + errors.length > 0) break;
      const kind = kinds[turn % kinds.length];
      const setting = await settings.of(kind);
      passed = setting ? 0 : passed + 1;
      if (!setting) continue;
      const round = playNext(kind, setting)
        .catch((error) => errors.push(error))
        .finally(() => playing.delete(round));
      playing.add(round);
    }
  } finally {
    await Promise.all(playing);
    await settings.close();
    if (kept.length === 0) rmSync(root, { recursive: true, force: true });
  }
  if (errors.length) throw errors[0];
  return { rounds, skipped: [...skipped], kept };
}
