// Installs the package as its users do, outside the checkout, and runs the demo, the dashboard and the library there.
// Usage: npm run check:package [-- WORD…], where words such as `git` or `24` choose among the installs.
// The git URL names HEAD, so commit first. A Node that is not the running one comes from conda-forge, or from
// RATCHET_NODE_20 or RATCHET_NODE_24.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { checkDemo, checkView } from "./package-check/commands.mjs";
import { install } from "./package-check/install.mjs";
import { checkLibrary } from "./package-check/library.mjs";
import { ROOT, run, userEnvironment } from "./package-check/run.mjs";

const INSTALLS = [
  { source: "tarball", major: "20", way: "read-only" },
  { source: "tarball", major: "24", way: "npx" },
  { source: "git", major: "20", way: "local" },
  { source: "git", major: "24", way: "global" },
];

async function nodeOf(major) {
  const named = process.env[`RATCHET_NODE_${major}`];
  if (named || process.version.startsWith(`v${major}.`)) return named || process.execPath;
  const { cached, installInCache } = await import("../dist/adapters/programs/cache.js");
  const { condaClient, installWithConda } = await import("../dist/adapters/programs/conda.js");
  const [found, client] = [await cached(`node${major}`), condaClient()];
  assert.ok(found || client, `There is no conda client to get Node ${major} with. Name one in RATCHET_NODE_${major}.`);
  const program = { name: "node", condaPackage: `nodejs=${major}` };
  return found ?? installInCache(`node${major}`, (folder) => installWithConda(client, program, folder));
}

async function check({ source, major, way }, spec, scratch) {
  const dir = join(scratch, `${source} on node ${major}`);
  const warnings = join(scratch, `${source}-${major}-warnings.txt`);
  const env = userEnvironment();
  env.PATH = `${dirname(await nodeOf(major))}:${env.PATH}`;
  const version = (await run(["node", "--version"], { env })).stdout.trim();
  assert.ok(version.startsWith(`v${major}.`), `This is Node ${version}.`);
  const installed = await install(spec, way, dir, env);
  // This also reaches the host, whose stderr nobody reads.
  env.NODE_OPTIONS = `--redirect-warnings="${warnings}"`;
  await checkLibrary({ ...installed, cycle: true });
  await checkView(installed, await checkDemo(installed));
  assert.equal(existsSync(warnings) ? readFileSync(warnings, "utf8") : "", "", "Node warns of nothing.");
  return `${version}, ${installed.megabytes} MB installed`;
}

const words = process.argv.slice(2);
const chosen = INSTALLS.filter((each) => words.every((word) => Object.values(each).includes(word)));
if (chosen.length === 0) {
  console.error(`No install matches. They are: ${INSTALLS.map((each) => Object.values(each).join(" ")).join(", ")}.`);
  process.exit(2);
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "ratchet-package-")));
const head = (await run(["git", "rev-parse", "HEAD"], { cwd: ROOT })).stdout.trim();
const specs = { git: `git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}#${head}` };
if (chosen.some(({ source }) => source === "tarball")) {
  // Packing builds.
  await run(["npm", "pack", "--pack-destination", scratch], { cwd: ROOT });
  specs.tarball = join(scratch, readdirSync(scratch)[0]);
  console.log(`The tarball has ${(statSync(specs.tarball).size / 2 ** 20).toFixed(1)} MB.`);
}

for (const each of chosen) {
  const name = `${each.source}, Node ${each.major}, ${each.way}`;
  try {
    console.log(`ok      ${name}: ${await check(each, specs[each.source], scratch)}`);
  } catch (error) {
    console.log(`FAILED  ${name}: ${error.stack}`);
    process.exitCode = 1;
  }
}
await run(["chmod", "-R", "u+w", scratch]);
if (process.exitCode) console.log(`The installs are kept in ${scratch}.`);
else rmSync(scratch, { recursive: true });
