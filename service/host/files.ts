import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Place } from "../../adapters/project.ts";

/** What a running host publishes in `.ratchet/host.json`. */
export interface HostRecord {
  pid: number;
  /** Temporal's. */
  address: string;
  workflowId: string;
  /** The process group of the local server, when the host started one. */
  serverGroup?: number;
}

export const hostFiles = ({ stateDir }: Place) => ({
  record: join(stateDir, "host.json"),
  temporal: join(stateDir, "temporal.db"),
});

/** A killed host leaves its record behind. Only the lock says whether one is running. */
export function readHostRecord(project: Place): HostRecord | undefined {
  try {
    return JSON.parse(readFileSync(hostFiles(project).record, "utf8")) as HostRecord;
  } catch {
    return undefined;
  }
}
