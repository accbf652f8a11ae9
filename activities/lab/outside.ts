import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { varsOf } from "../../adapters/graders/code.ts";
import { Fault } from "../../adapters/graders/grader.ts";
import type { SandboxResult } from "../../adapters/sandbox/sandbox.ts";
import { withEmptyScratch } from "../../adapters/sandbox/scratch.ts";
import type { ShellRun } from "../../adapters/sandbox/shell.ts";
import type { Case } from "../../core/case.ts";
import { fillCommand } from "../../core/command.ts";
import { scriptTimeout } from "../../core/config/evals.ts";
import { messageOf } from "../../core/errors.ts";
import { clip, duration, oneLine } from "../../core/format.ts";
import { known } from "../../core/state.ts";
import type { Lab } from "./lab.ts";
import { scriptFolder } from "./script-folder.ts";

type Options = Partial<Pick<ShellRun, "env" | "stdin" | "signal" | "talk" | "timeoutMs">>;

/** One trial's place outside the sandbox, where its graders, its driver and its hooks run. */
export interface Outside {
  /** A private folder that goes with the trial. */
  scratch(): string;
  start(command: string, options: Options): Promise<SandboxResult>;
  /** Gives stdout. Any end but exit code 0 is a `Fault`. */
  run(command: string, options: Options): Promise<string>;
}

/** The case as scripts get it, with its answers. */
export function caseForScripts({ id, input, expected, vars, answers, turns }: Case) {
  return { id, input, expected, vars: { ...vars, ...answers }, turns };
}

export const exitText = ({ exitCode, stderr }: SandboxResult) =>
  `it exited with code ${exitCode}${stderr.trim() ? `: ${clip(oneLine(stderr), 400)}` : ""}`;

/** What went wrong with a script, if anything did. */
export function troubleWith(result: SandboxResult | Error, timeoutMs: number): string | undefined {
  if (result instanceof Error) return `it did not start: ${result.message}`;
  if (result.ending === "timed-out") return `it did not finish in ${duration(timeoutMs)} (evals.timeout)`;
  if (result.ending === "flooded") return "it printed too much";
  return result.exitCode === 0 ? undefined : exitText(result);
}

export function withOutside<T>(lab: Lab, each: Case, slot: number, use: (outside: Outside) => Promise<T>): Promise<T> {
  const { scripts, config } = lab.snapshot;
  const timeoutMs = scriptTimeout(config.evals);

  function outsideAt(place: { scratch: string; cwd: string; env: NodeJS.ProcessEnv } | undefined): Outside {
    const here = () => known(place, "the snapshot's scripts");
    const start: Outside["start"] = (command, options) =>
      lab.shell.run({
        stdin: "",
        timeoutMs,
        ...options,
        command: fillCommand(command, { ...each, vars: varsOf(each) }),
        cwd: here().cwd,
        env: { ...here().env, ...options.env },
      });
    return {
      scratch: () => here().scratch,
      start,
      async run(command, options) {
        const result = await start(command, options).catch((error: unknown) => new Error(messageOf(error)));
        options.signal?.throwIfAborted();
        const trouble = troubleWith(result, timeoutMs);
        if (trouble || result instanceof Error) throw new Fault(trouble);
        return result.stdout;
      },
    };
  }

  if (!scripts) return use(outsideAt(undefined));
  return withEmptyScratch(async (scratch) => {
    const cwd = await scriptFolder(lab, scripts, scratch);
    const taskFile = join(scratch, "case.json");
    await writeFile(taskFile, JSON.stringify(caseForScripts(each)));
    const own = { PWD: cwd, RATCHET_PROJECT_DIR: scripts.dir, RATCHET_SLOT: String(slot), RATCHET_TASK_FILE: taskFile };
    // Python's cache would litter the project, and its buffer would hold a driver's lines back.
    const python = { PYTHONDONTWRITEBYTECODE: "1", PYTHONUNBUFFERED: "1" };
    return use(outsideAt({ scratch, cwd, env: { ...lab.env, ...python, ...own } }));
  });
}
