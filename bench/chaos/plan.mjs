import { BREAKAGES } from "./replies.mjs";

const AFTER_ENTRY = [
  [/^(start|sync)/, "sync"],
  [/:base$/, "baseline"],
  [/:baseline$/, "mine"],
  [/:(mine|verdict:.*)$/, "propose"],
  [/:proposal:/, "check"],
  [/:check:/, "screen"],
  [/:cut-short$/, "rehearse"],
  [/:(rehearsal|test)$/, "gate"],
  [/:(end|certificate)$/, "wind-up"],
  [/:reported$|^apply/, "apply"],
];
export const STEPS =
  "start-up,host start,sync,baseline,mine,propose,check,screen,rehearse,gate,promote,wind-up,apply".split(",");
const RUNS_TRIALS = ["baseline", "screen", "rehearse", "gate"];

/** The step that follows a ledger's last entry, told by what the undisturbed run did next. */
export function stepAt(keys, trials, calm) {
  if (keys.length === 0) return "start-up";
  const next = calm.keys[calm.keys.indexOf(keys.at(-1)) + 1] ?? "";
  if (/:(rehearsal|test)$/.test(next) && !/:rehearsal$/.test(keys.at(-1))) return "rehearse";
  if (next.endsWith(":end") && trials >= calm.trials.length) return "promote";
  return AFTER_ENTRY.find(([pattern]) => pattern.test(keys.at(-1)))?.[1] ?? "other";
}

/** Each moment of the undisturbed run at which the store changed. */
function milestonesOf(calm) {
  const changes = [...calm.ledger, ...calm.trials].sort((a, b) => a.at.localeCompare(b.at));
  const all = [{ entries: 0, trials: 0, step: "start-up" }];
  for (const change of changes) {
    const entries = all.at(-1).entries + (change.key ? 1 : 0);
    const trials = all.at(-1).trials + (change.key ? 0 : 1);
    all.push({ entries, trials, step: stepAt(calm.keys.slice(0, entries), trials, calm) });
  }
  // Nothing follows the last.
  return all.slice(0, -1);
}

/** Deals all of the items before any comes again, so that a short run is as varied as it can be. */
export function deckOf(items, random) {
  const cards = [];
  return (suits = () => true) => {
    if (!cards.some(suits)) cards.push(...random.shuffled(items));
    const index = cards.findIndex(suits);
    return index < 0 ? undefined : cards.splice(index, 1)[0];
  };
}

const VICTIMS = ["cli", "host", "host", "temporal", "temporal", "cli and host", "sandbox", "sandbox", "sandbox"];
/** How long after its milestone a fault may fall, in milliseconds. */
const JITTER = { "start-up": 150, "host start": 500, "wind-up": 60, apply: 10 };

function canFall(victim, step, { fleet }) {
  if (victim === "sandbox") return RUNS_TRIALS.includes(step);
  if (victim === "worker") return fleet && RUNS_TRIALS.includes(step);
  if (step === "start-up" || step === "apply") return victim === "cli";
  return step !== "host start" || victim !== "cli";
}

/** Plans rounds from a seed. A point is a place in the round's progress, a delay, and what happens there. */
export function createPlanner(random, { hangs }) {
  // The steps that run trials are long, and only they have sandboxes.
  const nextStep = deckOf([...STEPS, ...RUNS_TRIALS, "screen"], random);
  const nextVictim = {
    local: deckOf(VICTIMS, random),
    fleet: deckOf([...VICTIMS, "worker", "worker", "worker"], random),
  };
  const nextBreakage = Object.fromEntries(
    ["agent", "miner", "proposer"].map((role) => {
      const kinds = Object.keys(BREAKAGES).filter((kind) => BREAKAGES[kind].roles?.includes(role) ?? true);
      return [
        role,
        deckOf(
          kinds.filter((kind) => hangs || !kind.startsWith("hang")),
          random,
        ),
      ];
    }),
  );
  const nextDisk = deckOf(
    ["store", "tmp"].flatMap((disk) => [true, false].map((brief) => ({ disk, brief }))),
    random,
  );

  return function plan(setting, kills) {
    const { calm } = setting;
    const milestones = milestonesOf(calm);
    const taken = new Set();
    const free = (step) => milestones.filter((each) => each.step === step && !taken.has(each));
    function pointIn(step) {
      const open = free(step);
      const milestone = open[random.below(open.length)];
      taken.add(milestone);
      return { ...milestone, order: milestones.indexOf(milestone), jitterMs: random.below(JITTER[step] ?? 40) };
    }

    const points = [];
    for (let restarts = 0; points.length < kills; ) {
      const step = nextStep((each) => (each === "host start" ? restarts < 2 : free(each).length > 0));
      const victim = nextVictim[setting.fleet ? "fleet" : "local"]((each) => canFall(each, step, setting));
      if (step !== "host start") {
        points.push({ ...pointIn(step), victim });
        continue;
      }
      // The first host starts after the first entry, and another after each one's death.
      const deaths = points.filter((each) => each.victim.endsWith("host") && RUNS_TRIALS.includes(each.step));
      const { entries, trials, order } = (restarts++ && deaths[0]) || { entries: 1, trials: 0, order: 0 };
      points.push({ entries, trials, order: order + 0.5, step, jitterMs: random.below(JITTER[step]), victim });
    }
    if (setting.disks) {
      const steps = STEPS.filter((step) => step !== "wind-up" && free(step).length > 0);
      const long = steps.filter((step) => RUNS_TRIALS.includes(step));
      for (const among of [long, steps].slice(0, setting.disks)) {
        const step = among[random.below(among.length)];
        if (free(step).length) points.push({ ...pointIn(step), ...nextDisk(), briefMs: 50 + random.below(300) });
      }
    }
    const calls = { agent: calm.trials.length, miner: 1, proposer: 3 };
    const modelFaults = ["agent", "agent", "agent", "miner", "proposer"].map((role) => ({
      role,
      call: 1 + random.below(calls[role]),
      kind: nextBreakage[role](),
    }));
    return { points: points.sort((a, b) => a.order - b.order), modelFaults };
  };
}
