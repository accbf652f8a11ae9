import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Place, Project } from "../../adapters/project.ts";
import { HEAD } from "../../core/audit/chain.ts";

// Nothing in the store tells of a lost last entry, such as a rollback. This file does, once `verify` has seen the entry.

export const lastHeadFile = ({ stateDir }: Place) => join(stateDir, "verified-head");

export async function lastHeadProblems(project: Project): Promise<string[]> {
  const head = (await readFile(lastHeadFile(project), "utf8").catch(() => "")).trim();
  if (!HEAD.test(head) || (await project.store.ledger.entries()).some(({ hash }) => hash === head)) return [];
  return [
    `The ledger has lost the entry that was its head at the last \`ratchet verify\` (${head.slice(0, 16)}): it was cut off or rewritten. ` +
      "If you restored it from a backup, `ratchet verify --repair` accepts that.",
  ];
}

/** A folder that cannot be written does not fail the check. */
export const keepHead = (project: Project, head: string | null) =>
  writeFile(lastHeadFile(project), `${head ?? ""}\n`).catch(() => {});
