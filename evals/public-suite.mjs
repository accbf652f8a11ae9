// What the loaders of public suites share: their command line, and getting a file from the suite's authors.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

function fail(message, exitCode = 2) {
  console.error(message);
  process.exit(exitCode);
}

export const idOf = (text) => createHash("sha256").update(text).digest("hex").slice(0, 12);

/** A suite's file, from RATCHET_DATA or else from `upstream`. */
export async function readSource(suite, upstream, name) {
  if (process.env.RATCHET_DATA) {
    const path = join(process.env.RATCHET_DATA, "evals", suite, name);
    if (!existsSync(path)) fail(`${path} is missing. Unset RATCHET_DATA to download it instead.`);
    return readFileSync(path, "utf8");
  }
  const url = `${upstream}/${name}`;
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(60_000) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await response.text();
  } catch (error) {
    const reason = error.cause?.code ?? error.message;
    const fix = `put a copy at $RATCHET_DATA/evals/${suite}/${name}`;
    return fail(`Could not download ${url} (${reason}). Check the network, or ${fix}.`, 1);
  }
}

function readArguments(suite, defaults) {
  const names = Object.keys(defaults);
  const options = Object.fromEntries(names.map((name) => [name, { type: "string", default: `${defaults[name]}` }]));
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (positionals.length !== 1) throw new Error("Name one folder to write the project to.");
    const wrong = names.find((name) => !/^[1-9]\d*$/.test(values[name]));
    if (wrong) throw new Error(`--${wrong} takes a whole number, 1 or more.`);
    return { dir: positionals[0], counts: Object.fromEntries(names.map((name) => [name, Number(values[name])])) };
  } catch (error) {
    const flags = names.map((name) => `[--${name} N]`).join(" ");
    return fail(`${error.message}\nusage: node evals/${suite}/load.mjs DIR ${flags}`);
  }
}

/** Runs a loader. `defaults` names its flags, which all take a count, and `write` says what it wrote. */
export async function load(suite, defaults, write) {
  const { dir, counts } = readArguments(suite, defaults);
  try {
    if (existsSync(dir) && readdirSync(dir).length > 0) fail(`${dir} is not empty. Name a new or empty folder.`);
    console.log(`Wrote ${await write(dir, counts)} to ${dir}.`);
  } catch (error) {
    fail(`Could not write the project: ${error.message}`, 1);
  }
}
