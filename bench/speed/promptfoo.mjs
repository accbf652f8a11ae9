import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../dist/adapters/programs/find.js";
import { mustBe, timed } from "./project.mjs";
import { installPromptfoo } from "./promptfoo-install.mjs";

const OFF = ["TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "DEBUG_LOG"];

/**
 * Gives a function that times one `promptfoo eval` in `dir`. Like Ratchet, it grades each answer and stores it in
 * SQLite. It is spared its cache, its table, its progress bar and its debug log.
 */
export async function promptfooIn(dir, command, concurrency) {
  const [bin, bwrap] = [installPromptfoo(), await findProgram("bwrap")];
  const env = { PATH: process.env.PATH, HOME: dir, PROMPTFOO_CONFIG_DIR: join(dir, ".promptfoo"), NO_COLOR: "1" };
  for (const name of OFF) env[`PROMPTFOO_DISABLE_${name}`] = "1";
  // With telemetry off it still reports that telemetry is off, so the whole program is started with no network.
  const offline = ["--unshare-net", "--dev-bind", "/", "/", process.execPath, bin];
  const options = ["--no-cache", "--no-table", "--no-progress-bar", "--no-share", "-j", `${concurrency}`];

  return async (cases) => {
    const tests = cases.map(({ input, expected }) => ({
      vars: { input },
      assert: [{ type: "equals", value: expected }],
    }));
    const config = { prompts: ["{{input}}"], providers: [`exec: ${command}`], tests };
    writeFileSync(join(dir, "promptfooconfig.json"), JSON.stringify(config));
    const run = await timed(bwrap, [...offline, "eval", "-c", "promptfooconfig.json", ...options], { cwd: dir, env });
    const passed = /([\d,]+) passed/.exec(run.stdout)?.[1].replaceAll(",", "");
    mustBe("The cases that passed in promptfoo", Number(passed), cases.length);
    return run;
  };
}
