// Ratchet against GEPA on a real model. See docs/benchmarks.md.
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openModels } from "./meter.mjs";
import { SUITES } from "./plan.mjs";
import { openSuite } from "./suite.mjs";

const STEPS = ["gepa", "ratchet", "score"];
const USAGE = `usage: npm run bench:gain -- DIR [${STEPS.join("|")}]... [--suite ${Object.keys(SUITES).join("|")}] [--agent URL] [--writer URL]`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    suite: { type: "string", multiple: true, default: Object.keys(SUITES) },
    agent: { type: "string", default: "http://127.0.0.1:8080/v1" },
    writer: { type: "string", default: "http://127.0.0.1:8081/v1" },
  },
});
const [folder, ...steps] = positionals;
if (!folder || steps.some((step) => !STEPS.includes(step)) || values.suite.some((name) => !SUITES[name])) {
  console.error(USAGE);
  process.exit(2);
}

const root = resolve(folder);
mkdirSync(root, { recursive: true });
const ask = openModels(root, values);
for (const step of steps.length ? steps : STEPS) {
  for (const name of values.suite) {
    const suite = openSuite(root, name);
    const { optimise, score, tableOf } = await import(`./${step}.mjs`);
    const result = await (optimise ?? score)(suite, ask, join(suite.dir, step));
    writeFileSync(join(suite.dir, `${step}.json`), JSON.stringify(result, null, 2));
    console.log(`${name}, ${step}:\n${(tableOf ?? JSON.stringify)(result)}`);
  }
}
