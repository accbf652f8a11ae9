import { digest } from "../case-hash.ts";
import type { LedgerEntry, LedgerEvent } from "../ledger.ts";
import { repeatNumbers, type Trial } from "../trial.ts";

/** What made a decision, besides its data. */
export interface Release {
  version: string;
  rule: number;
  /** Covers the miner's and the proposer's prompts. */
  prompts: string;
}

/** The digests of a trial and of its trace. One that may be run again is also kept whole, since its row will not last. */
export type Seal = [trial: string, trace: string, kept?: Trial];

/** What a cycle's decision rests on. It is stored by its hash, which the decision's first event holds as `grounds`. */
export interface Grounds {
  /** The format. It comes first, so that such an object can be told from others when no entry names it. */
  ratchetGrounds: 1;
  /** The ledger's last entry when the decision was made. */
  after: { revision: number; hash: string };
  /** The revision at which its step began. */
  seen: number;
  release: Release;
  /** The trials that the step read, by id, without those that an earlier decision of the cycle holds. */
  trials: Record<string, Seal>;
  /** The trials whose traces it read, which `gc` keeps for a replay. Absent in an earlier release's grounds. */
  opened?: string[];
  /** The digests of the imported traces that it read, by id. */
  imported: Record<string, string>;
  /** The stored splits, by their hash, if it read them. */
  splits?: string;
}

export const GROUNDS_PREFIX = '{"ratchetGrounds":1,';

export type Grounded = LedgerEvent & { grounds?: string };

/** Undefined for a person's decision, and for one that an earlier release made. */
export const groundsHash = ({ events }: LedgerEntry) => (events[0] as Grounded | undefined)?.grounds;

export const isOfCycle = ({ key }: LedgerEntry, cycle: string) => key.startsWith(`${cycle}:`);

/** The fields are listed, so that a trial that gains one keeps its digest. */
export function trialDigest(trial: Trial): string {
  const { id, context, tree, repeat, scope, caseId, split, status, score, ending, reason, usage, ms } = trial;
  const key = [id, context, tree, trial.case, repeat, scope, caseId, split];
  const result = [status, score, ending, reason, usage.usd, usage.inputTokens, usage.outputTokens, ms];
  return digest(JSON.stringify([key, result]));
}

export const jsonDigest = (value: unknown) => digest(JSON.stringify(value));

const isBaseline = ({ repeat }: Trial) => repeat < repeatNumbers.screen(0);

/** An error is tried again, and so is a tree that crashed in every trial of its baseline. */
export function mayRunAgain(among: Iterable<Trial>): (trial: Trial) => boolean {
  const running = new Set<string>();
  for (const trial of among)
    if (isBaseline(trial) && trial.ending !== null && trial.ending !== "crashed") running.add(trial.tree);
  return (trial) =>
    trial.status === "error" || (trial.ending === "crashed" && isBaseline(trial) && !running.has(trial.tree));
}

/** What several decisions of one cycle had read by the last of them. */
export const sealsOf = (all: Grounds[]) => new Map(all.flatMap(({ trials }) => Object.entries(trials)));
