// The yardstick: it spawns the command for each case and compares the answer. No sandbox, and nothing is stored.
// Usage: node bare-loop.mjs CASES.jsonl CONCURRENCY COMMAND...
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";

const [file, concurrency, program, ...args] = process.argv.slice(2);
const lines = readFileSync(file, "utf8").split("\n").values();
const run = promisify(execFile);
let passed = 0;

async function work() {
  for (const line of lines) {
    const { input, expected } = JSON.parse(line);
    if ((await run(program, [...args, input])).stdout.trim() === expected) passed += 1;
  }
}

await Promise.all(Array.from({ length: Number(concurrency) }, work));
console.log(passed);
