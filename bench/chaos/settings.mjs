import { resolveSandbox } from "../../dist/adapters/sandbox/open.js";
import { startEngine } from "./engine.mjs";

const AMPLE = { usd: 5, trials: 1000 };
/** It cuts the search short, and leaves room for the gate. */
const FEW_TRIALS = { usd: 5, trials: 88 };

/** The rounds take these in turn. `disks` is how often a disk is filled. */
export const KINDS = {
  bubblewrap: { disks: 1 },
  "few-trials": { budget: FEW_TRIALS, disks: 2 },
  worker: { fleet: true },
  docker: { kind: "docker" },
  "few-dollars": { dollarsBind: true },
  process: { kind: "process", disks: 2 },
};

/** Makes what a kind of round needs, once. `playCalmly` plays a setting with no fault; `skip` is told what cannot be had. */
export async function createSettings({ playCalmly, skip, say }) {
  const usual = await resolveSandbox("bubblewrap").catch((error) => {
    skip(`bubblewrap, for which the process sandbox stands in: ${error.message}`);
    return "process";
  });
  const calms = new Map();
  let starting;

  async function calmUnder(budget) {
    const seen = await playCalmly({ sandbox: { kind: usual }, budget });
    const keys = seen.ledger.map(({ key }) => key);
    if (seen.versions.length !== 2 || keys.includes("c1:cut-short") !== (budget === FEW_TRIALS))
      throw new Error(`The undisturbed run did not go as its script means it to: ${keys.join(", ")}.`);
    say(`An undisturbed run took ${seen.trials.length} trials and ${keys.length} decisions.`);
    return { ...seen, keys };
  }

  return {
    /** Undefined for a kind that this machine cannot have. */
    async of(name) {
      const { kind = usual, budget = AMPLE, ...rest } = KINDS[name];
      if (kind === "docker") starting ??= startEngine();
      const engine = kind === "docker" ? await starting : undefined;
      if (engine?.missing) return void skip(`Docker: ${engine.missing}`);
      if (!calms.has(budget)) calms.set(budget, calmUnder(budget));
      const calm = await calms.get(budget);
      return {
        ...rest,
        engine,
        calm,
        sandbox: { kind, image: engine?.image },
        budget: rest.dollarsBind ? { usd: Number((0.9 * calm.chargedUsd).toFixed(4)) } : budget,
      };
    },
    close: async () => (await starting)?.stop?.(),
  };
}
