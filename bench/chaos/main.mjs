// Runs whole cycles of the built command while it kills their processes, breaks the model's replies and fills the disk.
import { randomInt } from "node:crypto";
import { Command, InvalidArgumentError, Option } from "commander";
import { runCampaign } from "./campaign.mjs";
import { enclose } from "./enclosure.mjs";
import { reportOf, textOf } from "./report.mjs";
import { KINDS } from "./settings.mjs";

function wholeNumber(text) {
  if (!/^[1-9]\d{0,4}$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1 to 99999.");
  return Number(text);
}

const program = new Command("chaos")
  .option("--seed <text>", "decides the faults and their places (default: a new one)")
  .option("--kills <N>", "how many processes to kill", wholeNumber, 200)
  .addOption(new Option("--rounds <kinds...>", "only these kinds of round").choices(Object.keys(KINDS)))
  .option("--timeout <seconds>", "the limit on a trial and on a proposal, which a hang waits out", wholeNumber, 20)
  .option("--no-hangs", "leave out the replies that hang")
  .option("-j, --jobs <N>", "rounds at a time", wholeNumber, 2)
  .option("--json", "print the report as one JSON document")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const {
  seed = String(randomInt(1e6)),
  kills,
  rounds: kinds = Object.keys(KINDS),
  timeout,
  hangs,
  jobs,
  json,
} = program.opts();
if (process.platform !== "linux") program.error("The chaos run finds its processes in /proc, so it needs Linux.");

const signal = await enclose();
const say = (line) => console.error(line);
say(`Seed ${seed}.`);
try {
  const result = await runCampaign({ seed, kills, kinds, hangs, jobs, timeout: `${timeout}s`, say, signal });
  const report = reportOf(result, { seed, seconds: Math.round(performance.now() / 1000) });
  console.log(json ? JSON.stringify(report, null, 2) : textOf(report));
  process.exitCode = report.ok && report.kills >= kills ? 0 : 1;
} catch (error) {
  say(`The chaos run with seed ${seed} broke off: ${signal.aborted ? error.message : error.stack}`);
  process.exitCode = 1;
}
