import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./run.mjs";

/** Root writes anywhere unless it gives that right up. */
const AS_USER = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];

const megabytes = async (dir) => Math.round(Number.parseInt((await run(["du", "-sk", dir])).stdout, 10) / 1024);

/**
 * Installs `spec` under `dir`. Gives the commands `ratchet` and `node` as that user would run them, and a folder in
 * which the package resolves.
 */
export async function install(spec, way, dir, env) {
  const isGlobal = way === "global";
  const cwd = isGlobal ? join(dir, "lib") : dir;
  mkdirSync(cwd, { recursive: true });
  if (!isGlobal) writeFileSync(join(dir, "package.json"), '{"private": true}\n');
  const where = isGlobal ? ["--global", "--install-links", "--prefix", dir] : [];
  const { stderr } = await run(["npm", "install", "--no-audit", "--no-fund", ...where, spec], { cwd, env });
  assert.doesNotMatch(stderr, /EBADENGINE/);

  const modules = join(cwd, "node_modules");
  const bin = isGlobal ? join(dir, "bin", "ratchet") : join(modules, ".bin", "ratchet");
  const as = way === "read-only" ? AS_USER : [];
  if (way === "read-only") {
    await run(["chmod", "-R", "a-w", modules]);
    await assert.rejects(run([...as, "touch", join(modules, "harness-ratchet", "new")]), /Permission denied/);
  }
  const ratchet = way === "npx" ? ["npx", "--no", "--", "ratchet"] : [...as, bin];
  return { cwd, env, ratchet, node: [...as, "node"], megabytes: await megabytes(modules) };
}
