// Measures Ratchet against its speed targets, each beside its yardstick in the same run, and prints one table.
// Usage: npm run bench [-- NAME... --json]
//
// A benchmark is a file NAME.bench.mjs in speed/ or scale/. It default-exports `async () => rows`, a row being
// {name, target, measured, holds, detail}, and throws when it cannot measure. A missed target is a result.
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import Table from "cli-table3";
import { globSync } from "tinyglobby";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const benchmarks = ["speed", "scale"].flatMap((group) =>
  globSync("*.bench.mjs", { cwd: HERE + group })
    .sort()
    .map((file) => ({ group, name: file.replace(".bench.mjs", ""), url: pathToFileURL(`${HERE}${group}/${file}`) })),
);
const names = [...new Set(benchmarks.flatMap(({ group, name }) => [group, name]))];
const USAGE = `Usage: npm run bench [-- NAME... --json]. The names: ${names.join(", ")}.`;

function readArguments() {
  try {
    const options = { json: { type: "boolean" }, help: { type: "boolean", short: "h" } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !names.includes(name));
    if (unknown !== undefined) throw new Error(`There is no benchmark "${unknown}".`);
    return { ...values, wanted: positionals };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

function tableOf(rows) {
  const head = ["", "target", "measured", ""];
  const table = new Table({ head, style: { head: [], border: [], compact: true } });
  table.push(...rows.map(({ name, target, measured, holds }) => [name, target, measured, holds ? "held" : "MISSED"]));
  return [table.toString(), ...rows.flatMap(({ name, detail }) => (detail ? [`${name}: ${detail}`] : []))].join("\n");
}

const { json, help, wanted } = readArguments();
if (help) {
  console.log(USAGE);
  process.exit(0);
}

const [rows, failures] = [[], []];
for (const { group, name, url } of benchmarks) {
  if (wanted.length > 0 && !wanted.includes(name) && !wanted.includes(group)) continue;
  console.error(`Measuring ${name}…`);
  try {
    const measured = await (await import(url)).default();
    if (measured.length === 0) throw new Error("It gave no row.");
    rows.push(...measured.map((row) => ({ benchmark: name, ...row })));
  } catch (error) {
    failures.push({ benchmark: name, error: error.message });
  }
}

if (json) console.log(JSON.stringify({ rows, failures }, null, 2));
else if (rows.length > 0) console.log(tableOf(rows));
for (const { benchmark, error } of failures) console.error(`${benchmark} could not be measured: ${error}`);
process.exitCode = failures.length > 0 ? 1 : 0;
