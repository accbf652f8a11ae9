import { loadCases } from "../../adapters/cases/load.ts";
import { Config } from "../../core/config.ts";
import { folderWith } from "./folder-with.ts";

/** The cases of real files with this content, under the `evals` block given. */
export async function readCases(files: Record<string, string | Buffer>, evals: object = {}) {
  const config = Config.shape.evals.parse({ cases: Object.keys(files), ...evals });
  return (await loadCases(folderWith(files), config)).rows;
}
