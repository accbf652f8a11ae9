import type { Store } from "../../adapters/store/store.ts";
import type { Case } from "../../core/case.ts";
import { isGuided, promptRoom } from "../../core/config/proposer.ts";
import type { Config } from "../../core/config.ts";
import { isImported } from "../../core/failures.ts";
import type { Files } from "../../core/mining/files.ts";
import { contrastFor, countOf, findingsBySignal, type Material, unshowable } from "../../core/mining/findings.ts";
import { reconcile } from "../../core/mining/identity.ts";
import { pickEvidence } from "../../core/mining/pick.ts";
import type { Survey } from "../../core/records.ts";
import { known, type State } from "../../core/state.ts";
import { inSplit } from "../../core/units.ts";
import { prompt } from "../brief.ts";
import { type AskMiner, diagnose } from "./diagnose.ts";
import { knownWeaknesses, tellableWeaknesses } from "./known.ts";
import type { Production } from "./production.ts";
import { readStories } from "./stories.ts";
import type { TrainPool } from "./train.ts";

export interface Sources {
  store: Store;
  state: State;
  proposer: Config["proposer"];
  cases: Case[];
  files: Files;
  train: TrainPool;
  production: Production;
  /** The ids of the imported traces to consider. */
  considered: string[];
  seed: string;
  /** Whether a screen follows, which limits how much of train may be shown. */
  screened: boolean;
  /** Left out when there is no model. */
  ask?: AskMiner;
}

/** One pass from failures to findings. The same sources and the same answer give the same result. */
export async function surveyFailures(sources: Sources) {
  const { store, state, cases, files, train, production, considered, seed, ask } = sources;
  const imported = await production.poolOf(considered);
  const failures = [...train.failures, ...imported.failures];
  const room = promptRoom(sources.proposer) - prompt("miner").length;
  const picked = pickEvidence(
    { failures, passing: [...train.passing, ...imported.passing] },
    {
      seed,
      room: ask ? room : Number.POSITIVE_INFINITY,
      train: sources.screened ? inSplit(cases, "train") : undefined,
    },
  );
  const samples = [...picked.shown, ...picked.contrast];
  const stories = await readStories(
    store,
    cases,
    production,
    samples.map(({ trace }) => trace),
  );
  const whole: Material = { ...picked, failures, files, storyOf: ({ trace }) => known(stories.get(trace), trace) };

  const asked =
    ask && picked.shown.length
      ? await diagnose(ask, whole, await tellableWeaknesses(state, production), room, isGuided(sources.proposer))
      : undefined;
  const byModel = asked?.findings ? asked : undefined;
  const material = byModel?.material ?? whole;
  const hidden = failures.length > 0 && picked.shown.length === 0;
  const findings = (byModel?.findings ?? (hidden ? [unshowable(failures)] : findingsBySignal(whole))).map(
    (finding) => ({ ...finding, contrast: contrastFor(finding, material) }),
  );

  /** Gives the findings their ids, which depend on the ledger as it is when they are recorded. */
  async function settle(now: State) {
    const wholeTrain = train.unscored === 0;
    const earlier = await knownWeaknesses(store, now);
    const { weaknesses, unnamed, members, unexplained } = reconcile(findings, earlier, failures, wholeTrain);
    const { read: _read, ...counts } = countOf(failures);
    const survey: Survey = {
      failures: counts,
      wholeTrain,
      considered: await store.blobs.putJson(considered),
      members: await store.blobs.putJson(members),
      read: samples.filter(isImported).map(({ trace }) => trace),
      told: [...new Set(byModel?.told.map(({ mining }) => mining))],
      unnamed,
    };
    return { weaknesses, survey, unexplained };
  }

  const notes = [
    asked?.problem && `The miner gave no usable reply, so failures were grouped by signal. ${asked.problem}`,
    byModel?.shrunk &&
      "The evidence was too long for the model, so it was cut further. Set proposer.contextTokens to the model's context.",
  ];
  return {
    settle,
    notes: notes.flatMap((note) => note || []),
    /** The units of train that were shown. */
    shown: [...new Set(samples.flatMap(({ units }) => units))],
    read: byModel ? material.shown.length : 0,
  };
}
