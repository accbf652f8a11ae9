// A suite with its starting harness, and one run of a harness on one of its cases.
import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { parse } from "csv-parse/sync";
import { spendOf, startMeter } from "./meter.mjs";
import { SPLITS, SUITES } from "./plan.mjs";

export const run = promisify(execFile);
export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const splitAt = (index) =>
  index < SPLITS.train ? "train" : index < SPLITS.train + SPLITS.holdout ? "holdout" : "sealed";

export function openSuite(root, name) {
  const dir = join(root, name);
  const start = join(dir, "start");
  if (!existsSync(start)) {
    execFileSync(process.execPath, [inRepository(`evals/${name}/load.mjs`), start, ...SUITES[name].flags]);
  }
  const rows = parse(readFileSync(join(start, "cases.csv")), { columns: true });
  const cases = rows.map((row, index) => ({ ...row, split: splitAt(index) }));
  const inSplit = (split) => cases.filter((each) => each.split === split);
  return { ...SUITES[name], name, dir, start, unchanged: join(start, "agent"), inSplit };
}

/** A harness that crashes has answered wrongly. A model that is down ends the benchmark. */
export async function runCase(suite, harness, each, ask, options) {
  let outage;
  const watched = (body) =>
    ask(body).catch((error) => {
      outage = error;
      throw error;
    });
  const meter = await startMeter(watched, options);
  const env = { OPENAI_BASE_URL: meter.url, OPENAI_API_KEY: "none" };
  const running = run(process.execPath, [suite.script], { cwd: harness, env });
  running.child.stdin.on("error", () => {}).end(each.input);
  const { stdout } = await running.catch(() => ({ stdout: "" })).finally(meter.close);
  if (outage) throw outage;
  const output = stdout.trim();
  const reply = meter.calls.at(-1)?.text ?? "";
  return { output, reply, right: suite.isRight(output, each.expected), ...spendOf(meter.calls) };
}
