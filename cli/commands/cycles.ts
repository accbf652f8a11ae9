import { type Command, Option } from "commander";
import type { Observer } from "../../service/observer.ts";
import type { Project } from "../../service/project.ts";
import type { RunResult } from "../../service/run.ts";
import { inProject, print, watched, wholeNumber } from "../action.ts";
import { printLine } from "../terminal.ts";
import { demoText } from "../text/demo.ts";
import { runText } from "../text/run.ts";

function report<T extends RunResult>(command: Command, result: T, text: (result: T) => string): void {
  print(command, result, text);
  if (result.error) printLine(process.stderr, result.error.message);
  process.exitCode = result.error?.exitCode ?? (result.cycles.at(-1)?.outcome === "cancelled" ? 1 : 0);
}

async function runAndReport(
  command: Command,
  run: (project: Project, observer: Observer) => Promise<RunResult>,
): Promise<void> {
  report(command, await inProject(command, (project) => watched((observer) => run(project, observer))), runText);
}

export function addCycleCommands(program: Command): void {
  program.commandsGroup("Improve:");

  program
    .command("demo")
    .description("copy an example, and run it to a promotion and a rollback on recorded model calls")
    .argument("[dir]", "a new or empty folder (default: ratchet-demo)")
    .option("--live", "call a real model instead: the one at OPENAI_BASE_URL, or the example's local one")
    .option("--model <name>", "with --live, the model's name")
    .option("--record <file>", "call a real model, and write the recording to this file")
    .option("-j, --concurrency <n>", "trials at once", wholeNumber(256))
    .action(
      async (
        dir: string | undefined,
        options: { live?: boolean; model?: string; record?: string; concurrency?: number },
        command: Command,
      ) => {
        const { demo } = await import("../../service/demo.ts");
        report(command, await watched((observer) => demo({ ...options, dir }, observer)), demoText);
      },
    );

  program
    .command("run")
    .description("run cycles: mine, propose, check, screen, gate, promote")
    .option("--cycles <n>", "how many", wholeNumber(10_000), 1)
    .option("--detach", "run in the background")
    .addOption(new Option("--since <revision>", "how --detach hands over").argParser(Number).hideHelp())
    .action(
      async ({ cycles, detach, since }: { cycles: number; detach?: boolean; since?: number }, command: Command) => {
        const { runCycles, runDetached } = await import("../../service/run.ts");
        await runAndReport(command, (project, observer) =>
          detach
            ? runDetached(project, cycles, observer)
            : runCycles(project, { request: { kind: "run" }, count: cycles, since }, observer),
        );
      },
    );

  program
    .command("submit")
    .description("send your own patch through check, screen and gate")
    .argument("<file>", "a unified diff against the live version, or - for stdin")
    .option("-m, --message <text>", "its title")
    .action(async (file: string, { message }: { message?: string }, command: Command) => {
      const { submit } = await import("../../service/submit.ts");
      await runAndReport(command, (project, observer) => submit(project, file, message, observer));
    });

  program
    .command("gate")
    .description("test the staged patches on the holdout")
    .requiredOption("--now", "without a rehearsal; this spends error budget")
    .action(async (_options, command: Command) => {
      await runAndReport(command, (await import("../../service/run.ts")).gateNow);
    });

  program
    .command("cancel")
    .description("stop the running cycle")
    .action(async (_options, command: Command) => {
      const { cancel } = await import("../../service/cancel.ts");
      print(command, await inProject(command, cancel), ({ cancelled }) =>
        cancelled
          ? `Cancelled ${cancelled}. The next \`ratchet run\` reuses its finished trials.`
          : "No cycle is running.",
      );
    });
}
