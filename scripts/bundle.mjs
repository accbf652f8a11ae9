// Loading a thousand small modules is most of a quick command's time, so all that the package runs is bundled.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { isAbsolute, join } from "node:path";
import { build } from "rolldown";

/** These are native, start threads from their own files, or are large and seldom needed. */
const KEPT_APART =
  /^(libsql|@temporalio\/[^/]+|pino|pg|dockerode|tar-stream|ajv|prom-client|read-excel-file|fflate|@babel\/parser|iconv-lite)(\/|$)/;

const SCRIPTS = { format: "cjs", dynamicImportInCjs: false, strict: true };
const HASHED = "[name]-[hash].cjs";
const MODULES = {
  host: "dist/service/host/main.js",
  library: "dist/service/library/index.js",
  thread: "dist/adapters/otlp/thread.js",
};

async function chunksOf(input, output) {
  const built = await build({
    input,
    platform: "node",
    external: (id) => !isAbsolute(id) && (isBuiltin(id) || KEPT_APART.test(id)),
    treeshake: { moduleSideEffects: "no-external" },
    // Activities are known by their functions' names in the log.
    output: { ...output, keepNames: true, comments: false },
    logLevel: "silent",
  });
  return built.output;
}

const start = (chunks) => `runCached(__dirname, ${JSON.stringify(chunks.find(({ isEntry }) => isEntry).fileName)});`;

export async function bundle(dir) {
  const [cli, modules] = await Promise.all([
    // V8's code cache takes scripts, and no modules.
    chunksOf("dist/cli/main.js", { dir, ...SCRIPTS, entryFileNames: HASHED, chunkFileNames: HASHED }),
    chunksOf(MODULES, { dir, format: "esm" }),
  ]);
  await chunksOf("dist/adapters/code-cache/run.js", { file: join(dir, "start.cjs"), ...SCRIPTS, footer: start(cli) });
  writeFileSync(join(dir, ".npmignore"), "compiled\n");

  const ids = [...cli, ...modules].flatMap((chunk) => chunk.moduleIds ?? []);
  const packages = new Set(ids.flatMap((id) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []));
  const notices = [...packages].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} (${license})`, ...files.map((file) => readFileSync(join(folder, file), "utf8"))].join("\n\n");
  });
  writeFileSync(join(dir, "LICENSES.txt"), notices.join("\n\n"));
}
