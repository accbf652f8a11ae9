import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../core/config.ts";
import { sha256 } from "../../core/hash.ts";
import { packageVersion } from "../package.ts";
import type { Project } from "../project.ts";
import { writeWhole } from "../write-whole.ts";

const orNothing = <T>(attempt: () => T): T | undefined => {
  try {
    return attempt();
  } catch {
    return undefined;
  }
};

/**
 * The config as it was last read, while the file and the release are the same. Reading it anew takes YAML, the schema and
 * the table of prices, which is half of a quick command's time. Its models are as the environment made them then, so it
 * is not for a command that calls one.
 */
export async function recallConfig({ configFile, stateDir }: Project): Promise<Config> {
  const file = join(stateDir, "config-cache.json");
  // In the bundle, this file's name changes with the code that it loads.
  const release = `${import.meta.url} ${packageVersion()}`;
  const keyNow = () => orNothing(() => sha256(`${release} ${sha256(readFileSync(configFile))}`));
  const key = keyNow();
  const kept = orNothing(() => JSON.parse(readFileSync(file, "utf8")) as { key: string; config: Config });
  if (key && kept?.key === key) return kept.config;

  const config = await (await import("./load.ts")).loadConfig(configFile);
  if (keyNow() === key) orNothing(() => writeWhole(file, JSON.stringify({ key, config })));
  return config;
}
