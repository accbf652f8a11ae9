import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseDocument } from "yaml";
import { copyOut } from "../adapters/copy-out.ts";
import { packRecording } from "../adapters/gateway/recording.ts";
import { packageFile } from "../adapters/package.ts";
import { resolveSandbox } from "../adapters/sandbox/open.ts";
import { InputError, messageOf } from "../core/errors.ts";
import { count } from "../core/format.ts";
import { init } from "./init.ts";
import type { Observer } from "./observer.ts";
import { withProject } from "./project.ts";
import { rollback } from "./rollback.ts";
import { runCycles } from "./run.ts";

export interface DemoOptions {
  dir?: string;
  live?: boolean;
  model?: string;
  /** Where to write the recording of a live run. */
  record?: string;
  concurrency?: number;
}

const PROPOSER = { command: "sh propose.sh", files: "patches", patches: 3, contextTokens: 6000 };
const REPLAY_CONCURRENCY = 4;
const RECORDING = "recording.jsonl.gz";
const NEW_CALLS = "calls.jsonl";
const ABOUT_PATCHES =
  "The three patches were prepared beforehand by a larger model, and supplied through proposer.command.";

const isFree = (dir: string) => !existsSync(dir) || (statSync(dir).isDirectory() && readdirSync(dir).length === 0);

function chooseDir(asked: string | undefined): string {
  if (asked && !isFree(asked)) throw new InputError(`${asked} is not an empty folder. Name a new one for the demo.`);
  let dir = asked ?? "ratchet-demo";
  for (let number = 2; !isFree(dir); number++) dir = `ratchet-demo-${number}`;
  return dir;
}

/** A replay runs only code that ships with Ratchet, so it may do without isolation. A live model's patches may not. */
async function replaySettings(configDir: string, observer: Observer): Promise<[string[], unknown][]> {
  await copyOut(packageFile("evals", "support", RECORDING), join(configDir, RECORDING));
  const sandbox = await resolveSandbox("bubblewrap", observer.say).catch((error: unknown) => {
    observer.say(
      `${messageOf(error).split(/(?<=\.) /)[0]} The replay runs in the process sandbox, which isolates nothing.`,
    );
    return "process";
  });
  return [
    [["recording"], { file: RECORDING, mode: "replay" }],
    [["sandbox"], sandbox],
    [["concurrency"], REPLAY_CONCURRENCY],
  ];
}

function liveSettings({ model, record }: DemoOptions): [string[], unknown][] {
  return [
    [["model", "baseUrl"], process.env.OPENAI_BASE_URL || undefined],
    [["model", "name"], model],
    [["recording"], record && { file: NEW_CALLS, mode: "record" }],
  ];
}

/** Runs the example through one real cycle, then rolls its promotion back and forth. */
export async function demo(options: DemoOptions, observer: Observer) {
  const live = Boolean(options.live || options.record);
  if (options.model && !live)
    throw new InputError("--model needs --live: a replay has only the model that was recorded.");
  const dir = chooseDir(options.dir);
  const { config } = await init({ configFile: join(dir, "ratchet.yaml"), example: "support-router" });

  const document = parseDocument(readFileSync(config, "utf8"));
  const settings = live ? liveSettings(options) : await replaySettings(dir, observer);
  settings.push([["concurrency"], options.concurrency], [["proposer"], PROPOSER]);
  await copyOut(packageFile("evals", "propose.sh"), join(dir, "propose.sh"));
  const patches = packageFile("evals", "support", "patches");
  for (const name of readdirSync(patches)) await copyOut(join(patches, name), join(dir, "patches", name));
  for (const [path, value] of settings) if (value !== undefined) document.setIn(path, value);
  writeFileSync(config, document.toString());
  observer.say(`The example in ${dir} routes support messages to ten queues. Its 300 cases are model-written.`);

  return withProject(config, async (project) => {
    const result = await runCycles(project, { request: { kind: "run" } }, observer);
    const promoted = result.cycles.at(-1)?.version;
    const back = promoted ? await rollback(project, { message: "The demo shows a rollback." }) : undefined;
    const forth = promoted
      ? await rollback(project, { version: promoted, message: "The demo undoes its rollback." })
      : undefined;
    if (options.record && !result.error && !observer.signal.aborted) {
      const { calls, bytes } = await packRecording(join(dir, NEW_CALLS), resolve(options.record));
      observer.say(`Recorded ${count(calls, "call")} in ${options.record} (${Math.ceil(bytes / 1000)} kB).`);
    }
    const model = String(document.getIn(["model", "name"]));
    const replies = live
      ? `This ran live, with ${model} as the agent and the miner.`
      : `This was a replay: the pipeline was real, and the agent's and the miner's replies came from a recording of ${model}.`;
    const about = `${replies}\n${ABOUT_PATCHES}`;
    return { ...result, dir, rollback: back, restore: forth, about };
  });
}

export type DemoResult = Awaited<ReturnType<typeof demo>>;
