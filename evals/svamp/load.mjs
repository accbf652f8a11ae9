#!/usr/bin/env node
// Writes a Ratchet project that runs a one-call solver on a sample of SVAMP.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "csv-stringify/sync";
import { idOf, load, readSource } from "../public-suite.mjs";

const UPSTREAM = "https://raw.githubusercontent.com/arkilpatel/SVAMP/689d7ccac74b9983a2ac7cc3b264f441b99e7c53";

function caseOf({ Body, Question, Answer }) {
  const input = `${Body.trim().replace(/\.?$/, ".")} ${Question.trim()}`;
  return { id: idOf(input), input, expected: `${Answer}` };
}

await load("svamp", { cases: 300, longest: 1000 }, async (dir, counts) => {
  const problems = JSON.parse(await readSource("svamp", UPSTREAM, "SVAMP.json"));
  const short = problems.map(caseOf).filter(({ input }) => input.length <= counts.longest);
  const byId = new Map(short.map((each) => [each.id, each]));
  const cases = [...byId.keys()]
    .sort()
    .slice(0, counts.cases)
    .map((id) => byId.get(id));
  cpSync(fileURLToPath(new URL("project", import.meta.url)), dir, { recursive: true });
  writeFileSync(join(dir, "cases.csv"), stringify(cases, { header: true }));
  return `${cases.length} cases`;
});
