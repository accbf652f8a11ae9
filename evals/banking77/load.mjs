#!/usr/bin/env node
// Writes a Ratchet project that runs the support router on a sample of Banking77.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { idOf, load, readSource } from "../public-suite.mjs";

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

// Ids and order come from the text, so a larger sample contains every smaller one.
function sample(rows, intents, perIntent) {
  const byId = new Map(
    rows.map(({ text, category }) => {
      const input = text.trim();
      const id = idOf(input);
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

await load("banking77", { "per-intent": 4, intents: 77 }, async (dir, counts) => {
  const all = JSON.parse(await readSource("banking77", UPSTREAM, "categories.json"));
  const chosen = new Set(all.map(idOf).sort().slice(0, counts.intents));
  const intents = all.filter((intent) => chosen.has(idOf(intent)));
  const rows = parse(await readSource("banking77", UPSTREAM, "test.csv"), { columns: true });
  const cases = sample(rows, intents, counts["per-intent"]);
  writeProject(dir, intents, cases);
  return `${cases.length} cases of ${intents.length} intents`;
});
