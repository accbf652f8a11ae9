import type { Proposal } from "../../core/records.ts";
import type { Tree } from "../../core/tree.ts";
import type { CycleContext } from "../cycle-context.ts";

export interface Task {
  /** Counts from 0 within the cycle. */
  position: number;
  tree: Tree;
  /** The weakness, its failures and the record of earlier patches, as text. */
  evidence: string;
}

export type Draft = Pick<Proposal, "title" | "prediction"> & { tree: Tree };

/** Gives the harness with one patch, or says why it has none. */
export type Proposer = (context: CycleContext, task: Task) => Promise<Draft | { none: string }>;
