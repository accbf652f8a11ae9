import type { CaseRow } from "../../core/case.ts";
import { messageOf } from "../../core/errors.ts";
import { loadCases } from "../cases/load.ts";
import { projectFiles } from "./project-files.ts";

export interface FoundCases {
  file: string;
  rows: CaseRow[];
  /** Why the file does not load as it is. */
  problem?: string;
}

const NAME_SIGNS = [/(case|eval|golden)[^/]*$/i, /case|eval|test|golden|dataset|question|bench/i];
const MAX_TRIED = 10;

/** The likeliest file that loads with answers, or else the likeliest by its name. */
export async function findCases(projectDir: string): Promise<FoundCases | undefined> {
  const likelihood = (file: string) => NAME_SIGNS.filter((sign) => sign.test(file)).length;
  const files = (await projectFiles(projectDir, ["csv", "tsv", "jsonl", "ndjson", "json"]))
    .filter((file) => !file.endsWith(".json") || likelihood(file) > 0)
    .sort((a, b) => likelihood(b) - likelihood(a));

  let fallback: FoundCases | undefined;
  for (const file of files.slice(0, MAX_TRIED)) {
    // A well-named file with a fault in it is still a better guess than some other table.
    if (fallback && likelihood(file) < likelihood(fallback.file)) break;
    const found: FoundCases = await loadCases(projectDir, { cases: [file], columns: {}, grade: [], repeats: 1 }).then(
      ({ rows }) => ({ file, rows }),
      (error) => ({ file, rows: [], problem: messageOf(error) }),
    );
    if (found.rows.some((row) => row.expected !== undefined)) return found;
    if (found.rows.length > 0 || !file.endsWith(".json")) fallback ??= found;
  }
  return fallback;
}
