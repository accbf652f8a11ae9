import { existsSync } from "node:fs";
import type { z } from "zod";
import type { TracesConfig } from "../../core/config/traces.ts";
import { Config } from "../../core/config.ts";
import { problemOf } from "./issues.ts";
import { completed, readConfigFile } from "./load.ts";
import { endlessPatterns } from "./patterns.ts";
import { isBlock } from "./problem.ts";

const Blocks = Config.pick({
  traces: true,
  model: true,
  proposer: true,
  budget: true,
  recording: true,
  harness: true,
  gc: true,
}).partial({ harness: true });

/** What work on traces alone needs. `harness.command` is empty where the file gives none. */
export type PartialConfig = z.output<typeof Blocks>;

const STAND_IN = "(none)";

async function readBlocks(file: string, names: string[]) {
  const { value, problems, refuse } = await readConfigFile(file);
  // An unknown key at the top may be a misspelt `traces`, whose patterns must not go unused.
  const own = problems.filter(({ path }) => path.length === 1 || names.includes(String(path[0])));
  if (own.length > 0) throw refuse(own);
  const blocks = isBlock(value) ? Object.fromEntries(names.map((name) => [name, value[name]])) : value;
  if (isBlock(blocks) && isBlock(blocks.harness))
    blocks.harness = blocks.harness.path === undefined ? undefined : { command: STAND_IN, ...blocks.harness };
  const parsed = Blocks.safeParse(blocks, { reportInput: true });
  if (!parsed.success) throw refuse(parsed.error.issues.map((issue) => problemOf(issue)));
  if (parsed.data.harness?.command === STAND_IN) parsed.data.harness.command = "";
  return { config: parsed.data, refuse };
}

/** Reads a config that may lack its suite or its harness, or be missing altogether. Other blocks are not checked. */
export async function loadPartialConfig(file: string): Promise<PartialConfig> {
  if (!existsSync(file)) return Blocks.parse({});
  const { config, refuse } = await readBlocks(
    file,
    Object.keys(Blocks.shape).filter((name) => name !== "gc"),
  );
  return completed(config, file, refuse);
}

/** The `traces` block alone, so that a fault in a model or a budget does not stop an import. */
export async function loadTracesConfig(file: string): Promise<TracesConfig> {
  if (!existsSync(file)) return {};
  const { config, refuse } = await readBlocks(file, ["traces"]);
  const problems = [...endlessPatterns(config.traces)];
  if (problems.length > 0) throw refuse(problems);
  return config.traces ?? {};
}

/** The blocks that say how long traces stay. */
export async function loadRetention(file: string): Promise<Pick<PartialConfig, "gc" | "traces">> {
  return existsSync(file) ? (await readBlocks(file, ["gc", "traces"])).config : {};
}
