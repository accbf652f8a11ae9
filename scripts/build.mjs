// Compiles the source and the dashboard, and bundles the workflows so that a host need not do it at every start.
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { build } from "vite";
import { bundle } from "./bundle.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
const tsc = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin", "tsc");
// Types are `npm run typecheck`'s job, which keeps an install quick.
execFileSync(process.execPath, [tsc, "--noCheck"], { stdio: "inherit" });
await bundle("dist/app");
writeFileSync("dist/library.d.ts", (await import("./declarations.mjs")).declarations());

// Vite would bundle React's development build under a caller's NODE_ENV=development.
process.env.NODE_ENV = "production";
await build({ root: "web", build: { license: { fileName: "licenses.md" } } });
appendFileSync("dist/app/LICENSES.txt", `\n\n${readFileSync("dist/web/licenses.md", "utf8")}`);
rmSync("dist/web/licenses.md");

const { code } = await bundleWorkflowCode({
  workflowsPath: fileURLToPath(new URL("../dist/workflows/index.js", import.meta.url)),
  logger: new DefaultLogger("WARN"),
});
writeFileSync("dist/workflow-bundle.js", code);
