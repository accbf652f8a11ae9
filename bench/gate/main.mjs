// Plays Ratchet's screen and gate beside five rival rules. docs/benchmarks.md has the method and the figures.
import { Command, InvalidArgumentError, Option } from "commander";
import { table } from "../../dist/cli/text/layout.js";
import { percent } from "../../dist/core/format.js";
import { checkBias } from "./bias.mjs";
import { compare, RULES, USUAL_RULES } from "./compare.mjs";
import { checkEstimates } from "./estimates.mjs";
import { hasOutcomes, replayOutcomes } from "./outcomes.mjs";
import { ALPHA } from "./single-test.mjs";
import { checkTargets } from "./targets.mjs";
import { VARIANTS, WORLDS, worldOf } from "./worlds.mjs";

function wholeNumber(text) {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1 to 999999.");
  return Number(text);
}

const options = new Command("bench:gate")
  .option("--campaigns <N>", "campaigns a world, of which the two long worlds play a quarter", wholeNumber, 400)
  .addOption(new Option("--world <names...>", "only these worlds").choices(WORLDS))
  .addOption(new Option("--variant <names...>", "lay these over each world").choices(Object.keys(VARIANTS)))
  .addOption(new Option("--rule <names...>", "only these rules").choices(Object.keys(RULES)))
  .addOption(
    new Option("--check <name>", "single tests instead of campaigns").choices(["outcomes", "bias", "estimates"]),
  )
  .option("--seed <text>", "other random numbers", "1")
  .option("--json", "print the rows as one JSON array")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();
const { campaigns, seed, json } = options;

const SHARES = /^(falseRate|campaignsPromoting|inertKept|promoted|noBetter.*|better|passes)$/;
const cellOf = (key, value) =>
  typeof value !== "number"
    ? String(value)
    : SHARES.test(key)
      ? percent(value)
      : String(Number(value.toFixed(value > 100 ? 0 : 2)));
const textOf = (rows) =>
  table(
    Object.keys(rows[0]),
    rows.map((row) => Object.entries(row).map(([key, value]) => cellOf(key, value))),
  );
/** With --json, stdout holds the rows alone. */
const say = (text) => (json ? console.error : console.log)(`${text}\n`);

function outcomes() {
  const data = process.env.RATCHET_DATA;
  if (hasOutcomes(data)) return replayOutcomes(data, campaigns, seed);
  say("Real outcomes were not replayed: RATCHET_DATA names no folder with outcomes/{tau-airline,humaneval}.csv.");
  return [];
}

function playWorlds() {
  const rows = (options.world ?? WORLDS).flatMap((name) => {
    const some = compare(worldOf(name, options.variant), { rules: options.rule ?? USUAL_RULES, campaigns, seed });
    if (!json) say(textOf(some));
    return some;
  });
  const targets = options.variant ? [] : checkTargets(rows);
  if (targets.length) say(`${targets.filter(({ met }) => met).length} of ${targets.length} targets are met.`);
  for (const { world, figure, value, bound } of targets.filter(({ met }) => !met))
    say(`Missed: ${figure} in ${world} is ${cellOf(figure, value)}, against ${cellOf(figure, bound)}.`);
  const replayed = options.world ? [] : outcomes();
  if (replayed.length) say(textOf(replayed));
  for (const row of replayed.filter(({ challenger, promoted }) => challenger === "itself" && promoted > ALPHA))
    say(
      `Missed: an agent of ${row.table} beat itself in ${percent(row.promoted)} of tests, against ${percent(ALPHA)}.`,
    );
  return rows;
}

const CHECKS = { outcomes, bias: () => checkBias(campaigns, seed), estimates: () => checkEstimates(campaigns, seed) };
const rows = options.check ? CHECKS[options.check]() : playWorlds();
const JSON_KEYS = ["world", "rule", "gain", "falseRate", "campaignsPromoting", "trials"];
if (json) console.log(JSON.stringify(rows, options.check ? null : JSON_KEYS, 2));
else if (options.check && rows.length) say(textOf(rows));
