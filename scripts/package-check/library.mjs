import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "./run.mjs";

const TSC = [process.execPath, join(ROOT, "node_modules", "typescript", "bin", "tsc"), "consumer.mts", "example.mts"];
const STRICT = "--strict --exactOptionalPropertyTypes --skipLibCheck false --target es2022 --lib es2022".split(" ");
const NODE_TYPES = ["--types", "node", "--typeRoots", join(ROOT, "node_modules", "@types")];

const example = () => /^```ts\n(.*?)^```$/ms.exec(readFileSync(join(ROOT, "docs/reference/library.md"), "utf8"))[1];

/**
 * Compiles the consumer and the manual's example in a folder from which the package resolves, and runs them with the
 * command `node`. The example needs `cycle`.
 */
export async function checkLibrary({ cwd, env, node, cycle }) {
  copyFileSync(new URL("consumer.mts", import.meta.url), join(cwd, "consumer.mts"));
  writeFileSync(join(cwd, "example.mts"), example());
  for (const resolution of ["--module preserve --moduleResolution bundler --noEmit", "--module nodenext"])
    await run([...TSC, ...STRICT, ...NODE_TYPES, ...resolution.split(" ")], { cwd });
  const printed = await run([...node, "consumer.mjs", ...(cycle ? ["cycle"] : [])], { cwd, env, timeout: 200_000 });
  assert.deepEqual(printed, { stdout: "done\n", stderr: "" });
  if (!cycle) return;
  assert.deepEqual(await run([...node, "../example.mjs"], { cwd: join(cwd, "example"), env, timeout: 200_000 }), {
    stdout: "Score 0 on 16 train cases\nc1 awaiting-approval: v1 is live\n",
    stderr: "",
  });
}
