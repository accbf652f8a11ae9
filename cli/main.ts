import { Command, CommanderError } from "commander";
import { messageOf, RatchetError } from "../core/errors.ts";
import { packageVersion } from "../service/about.ts";
import { printJson } from "./action.ts";
import { addCycleCommands } from "./commands/cycles.ts";
import { addDecisionCommands } from "./commands/decisions.ts";
import { addDeliverCommands } from "./commands/deliver.ts";
import { addInspectCommands } from "./commands/inspect.ts";
import { addMeasureCommands } from "./commands/measure.ts";
import { addMiningCommands } from "./commands/mining.ts";
import { addScheduleCommands } from "./commands/schedule.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addSetupCommands } from "./commands/setup.ts";
import { addTraceCommands } from "./commands/traces.ts";
import { addTrainingCommands } from "./commands/training.ts";
import { addUpkeepCommands } from "./commands/upkeep.ts";
import { addViewCommands } from "./commands/view.ts";
import { addWorkerCommand } from "./commands/worker.ts";
import { printLine } from "./terminal.ts";

// Commands import their service when they run, so that a quick one does not load what a slow one needs.
const program = new Command("ratchet")
  .description("Improves an LLM agent's harness, and promotes only what a held-out eval shows to be better.")
  .version(packageVersion())
  .option("-c, --config <file>", "the project's config", "ratchet.yaml")
  .option("--json", "print one JSON document; progress goes to stderr")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();
const GROUPS = [
  addSetupCommands,
  addMeasureCommands,
  addTraceCommands,
  addMiningCommands,
  addTrainingCommands,
  addCycleCommands,
  addInspectCommands,
  addViewCommands,
  addDecisionCommands,
  addDeliverCommands,
  addServeCommand,
  addScheduleCommands,
  addWorkerCommand,
  addUpkeepCommands,
];
for (const add of GROUPS) add(program);

// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

function fail(error: unknown): void {
  const usage = error instanceof CommanderError;
  const exitCode = usage ? (error.exitCode === 0 ? 0 : 2) : error instanceof RatchetError ? error.exitCode : 1;
  const message =
    usage || error instanceof RatchetError
      ? error.message
      : `Ratchet met a fault: ${messageOf(error)}. RATCHET_DEBUG=1 shows where.`;
  if (!usage)
    printLine(process.stderr, process.env.RATCHET_DEBUG && error instanceof Error ? `${error.stack}` : message);
  if (exitCode !== 0 && process.argv.includes("--json")) printJson({ error: { message, exitCode } });
  process.exitCode = exitCode;
}

// The bundle is a script, which cannot await. One that is left waiting for nothing must not pass for a success.
const stall = () => fail(new Error("the command stopped before it was done"));
process.once("beforeExit", stall);
program
  .parseAsync()
  .catch(fail)
  .finally(() => process.off("beforeExit", stall));
