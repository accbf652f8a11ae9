import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { cacheFolder } from "../../dist/adapters/programs/cache.js";

/** The last release that runs on Node 20. */
export const VERSION = "0.121.20";

const require = createRequire(import.meta.url);
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/** Its database driver's binary is an optional package, and the one that it cannot do without. Ratchet uses the same. */
function databaseDriver() {
  const { version, optionalDependencies } = manifestIn(dirname(require.resolve("libsql")));
  const isHere = (name) => require.resolve.paths(name).some((folder) => existsSync(join(folder, name)));
  const binaries = Object.keys(optionalDependencies).filter(isHere);
  return Object.fromEntries(["libsql", ...binaries].map((name) => [name, version]));
}

/** The path of its command. It is installed into Ratchet's cache, once. */
export function installPromptfoo() {
  const folder = join(cacheFolder(), "bench", `promptfoo-${VERSION}`);
  if (!existsSync(folder)) {
    console.error(`Installing promptfoo ${VERSION} into ${folder}. This happens once.`);
    mkdirSync(dirname(folder), { recursive: true });
    const draft = mkdtempSync(`${folder}-`);
    try {
      const dependencies = { promptfoo: VERSION, ...databaseDriver() };
      writeFileSync(join(draft, "package.json"), JSON.stringify({ private: true, dependencies }));
      const options = ["--omit=optional", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
      execFileSync("npm", ["install", "--prefix", draft, ...options], { cwd: draft, stdio: ["ignore", 2, 2] });
      renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  const installed = join(folder, "node_modules", "promptfoo");
  return join(installed, manifestIn(installed).bin.promptfoo);
}
