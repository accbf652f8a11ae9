#!/usr/bin/env node
// Writes a Ratchet project that runs the support router on a sample of Banking77.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";

const USAGE = "usage: node evals/banking77/load.mjs DIR [--per-intent N]";
const COMMIT = "57ec275d8078af65b7731c2a98be812d844a6d6b";
const UPSTREAM = `https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/${COMMIT}/banking_data`;
const EXAMPLE = fileURLToPath(new URL("../../harnesses/support-router", import.meta.url));
const SHOP = "an online shop that sells home and kitchen goods";
const BANK = "an online bank that offers cards, transfers and currency exchange";
const README = `# Banking77

Ratchet's support router on a sample of the Banking77 test set. The messages and their labels are
PolyAI's (Casanueva, Temčinas, Gerz, Henderson and Vulić, 2020), licensed under CC BY 4.0:
https://github.com/PolyAI-LDN/task-specific-datasets
`;

function fail(message, exitCode = 2) {
  console.error(message);
  process.exit(exitCode);
}

function readArguments() {
  const options = { "per-intent": { type: "string", default: "4" } };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (positionals.length !== 1) throw new Error("Name one folder to write the project to.");
    if (!/^[1-9]\d*$/.test(values["per-intent"])) {
      throw new Error("--per-intent takes a whole number, 1 or more.");
    }
    return { dir: positionals[0], perIntent: Number(values["per-intent"]) };
  } catch (error) {
    return fail(`${error.message}\n${USAGE}`);
  }
}

async function readSource(name) {
  if (process.env.RATCHET_DATA) {
    const path = join(process.env.RATCHET_DATA, "evals", "banking77", name);
    if (!existsSync(path)) fail(`${path} is missing. Unset RATCHET_DATA to download it instead.`);
    return readFileSync(path, "utf8");
  }
  const url = `${UPSTREAM}/${name}`;
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(60_000) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await response.text();
  } catch (error) {
    const reason = error.cause?.code ?? error.message;
    const fix = `put a copy at $RATCHET_DATA/evals/banking77/${name}`;
    return fail(`Could not download ${url} (${reason}). Check the network, or ${fix}.`, 1);
  }
}

// Ids and order come from the text, so a larger sample contains every smaller one.
function sample(rows, intents, perIntent) {
  const byId = new Map(
    rows.map(({ text, category }) => {
      const input = text.trim();
      const id = createHash("sha256").update(input).digest("hex").slice(0, 12);
      return [id, { id, input, expected: category }];
    }),
  );
  const cases = [...byId.keys()].sort().map((id) => byId.get(id));
  const chosen = new Set(intents.flatMap((intent) => cases.filter((c) => c.expected === intent).slice(0, perIntent)));
  return cases.filter((c) => chosen.has(c));
}

function writeProject(dir, intents, cases) {
  const prompt = readFileSync(join(EXAMPLE, "agent", "prompt.md"), "utf8");
  if (!prompt.includes(SHOP)) throw new Error(`The example's prompt no longer says "${SHOP}".`);
  cpSync(EXAMPLE, dir, { recursive: true });
  writeFileSync(join(dir, "agent", "prompt.md"), prompt.replace(SHOP, BANK));
  writeFileSync(join(dir, "agent", "queues.txt"), `${intents.join("\n")}\n`);
  writeFileSync(join(dir, "cases.csv"), stringify(cases, { header: true }));
  writeFileSync(join(dir, "README.md"), README);
}

const { dir, perIntent } = readArguments();
try {
  if (existsSync(dir) && readdirSync(dir).length > 0) {
    fail(`${dir} is not empty. Name a new or empty folder.`);
  }
  const intents = JSON.parse(await readSource("categories.json"));
  const cases = sample(parse(await readSource("test.csv"), { columns: true }), intents, perIntent);
  writeProject(dir, intents, cases);
  console.log(`Wrote ${cases.length} cases of ${intents.length} intents to ${dir}.`);
} catch (error) {
  fail(`Could not write the project: ${error.message}`, 1);
}
