import { accessSync, constants, existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";
import { cacheFolder } from "../programs/cache.ts";
import { keepCode, readCode } from "./file.ts";

// Compiling is most of a quick command's time. Node 20 has no cache for it, so this loads the bundle's chunks itself,
// and keeps what V8 made of them. Each command has a file of its own, with the functions that it calls and no others.

/** Beside the bundle, where it goes with the package. Otherwise in the user's cache. */
function folderFor(dir: string): string {
  try {
    accessSync(dir, constants.W_OK);
    return join(dir, "compiled");
  } catch {
    return join(cacheFolder(), "compiled");
  }
}

/** Runs the CommonJS chunk `entry` of `dir`. A chunk's name has to hold the hash of its content: V8 checks only the length. */
export function runCached(dir: string, entry: string): void {
  const command = process.argv.slice(2).find((word) => /^[a-z]{1,20}$/.test(word)) ?? "ratchet";
  const file = join(folderFor(dir), `${command}-${process.version}-${process.arch}`);
  const isOn = !process.env.NODE_DISABLE_COMPILE_CACHE && !process.env.NODE_V8_COVERAGE;
  const kept = isOn ? readCode(file) : undefined;
  const outside = createRequire(join(dir, entry));
  const loaded = new Map<string, { script: Script; exports: unknown }>();
  let isStale = false;

  function load(id: string): unknown {
    if (!/^\.\/[^/]+\.cjs$/.test(id)) return outside(id);
    const known = loaded.get(id);
    if (known) return known.exports;
    const [filename, cachedData] = [join(dir, id), kept?.get(id)];
    const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, "utf8")}\n})`;
    const module = { script: new Script(source, { filename, cachedData }), exports: {} };
    isStale ||= !cachedData || Boolean(module.script.cachedDataRejected);
    loaded.set(id, module);
    module.script.runInThisContext()(module.exports, require, module, filename, dir);
    return module.exports;
  }
  const require = Object.assign(load, outside);

  // By the end V8 has also compiled the functions that were called. A mistyped command leaves no file.
  process.on("exit", (code) => {
    if (!isOn || !isStale || code !== 0) return;
    keepCode(file, () => {
      const made = [...loaded].map(([id, { script }]) => [id, script.createCachedData()] as const);
      // Another use of this command may load other chunks.
      return new Map([...[...(kept ?? [])].filter(([id]) => existsSync(join(dir, id))), ...made]);
    });
  });
  load(`./${entry}`);
}
