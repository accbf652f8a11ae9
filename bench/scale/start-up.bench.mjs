// Each read-only command beside `node -e 0`, on a week of history, with a priced model and a schedule in a time zone.
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { packageFile } from "../../dist/adapters/package.js";
import { median, withFolder } from "../speed/project.mjs";

const [ROUNDS, MOST] = [11, 5];
const COMMANDS =
  "status, patches, versions, cycles, show p7, show c1, diff, cases list, weaknesses, traces triage, schedule show, canary";
const MORE_CONFIG = '  usd: 5\nmodel: {name: gpt-4.1-mini}\nschedule: {cron: "0 2 * * *", timezone: Europe/Paris}\n';

/** Reading extra certificates doubles the time of `node -e 0`, which would flatter every ratio. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(NODE|RATCHET)_/.test(name)));

/** The tests' history is TypeScript, which Node 20 cannot run. */
async function writeHistory(dir) {
  const file = packageFile("dist", "bench", "week.js");
  const external = (id) => !id.startsWith(".") && !isAbsolute(id);
  const input = packageFile("test", "support", "history.ts");
  await build({ input, platform: "node", external, output: { file, codeSplitting: false }, logLevel: "silent" });
  await (await import(pathToFileURL(file))).writeHistory({ dir });
  appendFileSync(join(dir, "ratchet.yaml"), MORE_CONFIG);
}

function timed(cwd, args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { cwd, env });
  if (status !== 0) throw new Error(`${args.join(" ")} failed: ${stderr}`);
  return performance.now() - start;
}

function rowFor(dir, command) {
  const args = [packageFile("bin", "ratchet.js"), ...command.split(" ")];
  timed(dir, args);
  // They take turns, so that the machine's load falls on both.
  const pairs = Array.from({ length: ROUNDS }, () => [timed(dir, ["-e", "0"]), timed(dir, args)]);
  const [bare, own] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  if (existsSync(join(dir, ".ratchet", "temporal.db"))) throw new Error(`${command} started Temporal.`);
  return {
    name: `ratchet ${command}`,
    target: `≤ ${MOST}× node -e 0`,
    measured: `${(own / bare).toFixed(1)}×`,
    holds: own / bare <= MOST,
    detail: `${own.toFixed(0)} ms against ${bare.toFixed(0)} ms, the medians of ${ROUNDS} runs after a first`,
  };
}

export default () =>
  withFolder({}, async (dir) => {
    await writeHistory(dir);
    return COMMANDS.split(", ").map((command) => rowFor(dir, command));
  });
