import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The output of a command that has to succeed. */
export const run = ([file, ...args], options) =>
  new Promise((resolve, reject) => {
    execFile(file, args, { timeout: 20 * 60_000, maxBuffer: 2 ** 26, ...options }, (error, stdout, stderr) => {
      if (!error) return resolve({ stdout, stderr });
      const end = error.killed ? "did not end" : `failed (${error.code ?? error.signal})`;
      reject(new Error(`\`${[file, ...args].join(" ")}\` ${end}:\n${stdout.slice(-2000)}${stderr.slice(-4000)}`));
    }).stdin.end();
  });

/** Without the caller's own Ratchet settings, and what `npm run` adds, which would point back at the checkout. */
export function userEnvironment() {
  const foreign = /^(npm_|INIT_CWD$|NODE$|NODE_(PATH|OPTIONS)$|(OPENAI|TEMPORAL)_|RATCHET_(?!CACHE_DIR$))/;
  const registry = /^npm_config_(registry|cache|userconfig|cafile|(https_|no)?proxy)$/;
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !foreign.test(name) || registry.test(name)),
  );
  const path = process.env.PATH.split(":").filter((entry) => !/node_modules\/\.bin$/.test(entry));
  return { ...env, PATH: path.join(":") };
}
