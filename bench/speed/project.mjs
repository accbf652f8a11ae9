import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../../bin/ratchet.js", import.meta.url));

/** Lends a new folder that holds these files. One that is not text is written as JSON, which is YAML too. */
export async function withFolder(files, use) {
  const dir = mkdtempSync(join(tmpdir(), "ratchet-bench-"));
  try {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), typeof content === "string" ? content : JSON.stringify(content));
    }
    return await use(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Seconds of processor time, of all the descendants that have ended and been waited for. */
function spentByChildren() {
  const stat = readFileSync("/proc/self/stat", "utf8");
  const [user, system] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(14, 16);
  return (Number(user) + Number(system)) / 100;
}

/** Runs a program from its start to its exit, which has to be a good one. */
export async function timed(file, args, options) {
  const [since, spent] = [performance.now(), spentByChildren()];
  const child = spawn(file, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  if (code !== 0) throw new Error(`${args.join(" ")} ended with ${code}: ${(stderr || stdout).trim().slice(-500)}`);
  return { stdout, seconds: (performance.now() - since) / 1000, cpu: spentByChildren() - spent };
}

/** On a store and a Temporal server of its own, whatever this shell points to. */
export async function ratchet(cwd, ...args) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(TEMPORAL_|RATCHET_DATABASE_URL$)/.test(name)),
  );
  const run = await timed(process.execPath, [BIN, ...args, "--json"], { cwd, env });
  return { ...run, result: JSON.parse(run.stdout) };
}

export function mustBe(what, actual, expected) {
  if (actual !== expected) throw new Error(`${what}: ${actual}, and not ${expected}.`);
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
