// Ratchet's arm: one cycle of the built command.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import YAML from "yaml";
import { spendOf, startMeter } from "./meter.mjs";
import { CALLS, MODELS, WRITER_TOKENS } from "./plan.mjs";
import { inRepository, run } from "./suite.mjs";

/** Ratchet's budget counts trials, so some calls are kept back for its miner and proposer. */
const FOR_WRITING = 20;
/** About as many screens as the budget leaves room for. */
const PATCHES = 6;

export async function optimise(suite, ask, dir) {
  const project = join(dir, "project");
  rmSync(dir, { recursive: true, force: true });
  cpSync(suite.start, project, { recursive: true });
  // The sealed cases are not even in its case file.
  const cases = [...suite.inSplit("train"), ...suite.inSplit("holdout")];
  writeFileSync(join(project, "cases.csv"), stringify(cases, { header: true }));

  const meter = await startMeter(ask, { limit: CALLS, log: join(dir, "calls.jsonl") });
  const file = join(project, "ratchet.yaml");
  const config = YAML.parse(readFileSync(file, "utf8"));
  config.model.baseUrl = meter.url;
  config.proposer.model = { name: MODELS.writer, baseUrl: meter.url, maxOutputTokens: WRITER_TOKENS.ratchet };
  config.proposer.patches = PATCHES;
  config.budget = { trials: CALLS - FOR_WRITING, time: "4h" };
  config.harness.timeout = "10m";
  writeFileSync(file, YAML.stringify(config));
  const ratchet = async (...words) => {
    const { stdout } = await run(process.execPath, [inRepository("bin/ratchet.js"), ...words, "-c", file, "--json"]);
    return JSON.parse(stdout);
  };

  try {
    const [{ outcome }] = (await ratchet("run")).cycles;
    await ratchet("checkout", (await ratchet("status")).live, join(dir, "harness"));
    const patches = (await ratchet("patches")).map(({ title, status, stage }) => ({ title, status, stage }));
    return { ...spendOf(meter.calls), outcome, patches };
  } finally {
    meter.close();
  }
}
