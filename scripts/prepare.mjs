// npm runs this in a checkout, and in the clone that it makes of a git URL. It builds.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

const { npm_config_global, npm_config_location, npm_config_install_links, npm_execpath } = process.env;
const isGlobal = npm_config_global === "true" || npm_config_location === "global";

// npm passes --global on to the install that it runs in the clone. That one then leaves out the build's tools, and
// without --install-links it leaves the user a link to the clone, which is removed a moment later.
if (isGlobal && process.env._PACOTE_NO_PREPARE_ && npm_config_install_links !== "true") {
  console.error("For a global install from a git URL, npm needs one more flag: npm install -g --install-links URL");
  process.exit(1);
}
if (isGlobal && !existsSync("node_modules/vite")) {
  const here = ["--global=false", "--location=project", "--prefix", process.cwd()];
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync(process.execPath, [npm_execpath, "ci", ...here, ...flags], { stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
