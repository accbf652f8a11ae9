import type { Command } from "commander";
import { count } from "../../core/format.ts";
import { inProject, print } from "../action.ts";
import { printLine } from "../terminal.ts";
import { rollbackText } from "../text/rollback.ts";

export function addVersionCommands(program: Command): void {
  program.commandsGroup("Deliver and undo:");

  program
    .command("apply")
    .description("write the live version into the harness folder")
    .action(async (_options, command: Command) => {
      const { apply } = await import("../../service/deliver.ts");
      const result = await inProject(command, (project) => apply(project, (line) => printLine(process.stderr, line)));
      print(command, result, ({ live, dir, written, removed }) =>
        written.length + removed.length === 0
          ? `${dir} already holds ${live}.`
          : [
              `${dir} now holds ${live}.`,
              ...written.map((path) => `  wrote ${path}`),
              ...removed.map((path) => `  removed ${path}`),
            ].join("\n"),
      );
    });

  program
    .command("checkout")
    .description("export a version into a new folder")
    .argument("<version>")
    .argument("<dir>")
    .action(async (ref: string, dir: string, _options, command: Command) => {
      const { checkout } = await import("../../service/deliver.ts");
      const result = await inProject(command, (project) => checkout(project, ref, dir));
      print(
        command,
        result,
        ({ version, files }) => `Wrote the ${count(files.length, "file")} of ${version} to ${dir}.`,
      );
    });

  program
    .command("rollback")
    .description("make an earlier version live")
    .argument("[version]", "default: the one that the live version replaced")
    .option("-m, --message <text>", "why, for the record")
    .action(async (ref: string | undefined, { message }: { message?: string }, command: Command) => {
      const { rollback } = await import("../../service/rollback.ts");
      print(command, await inProject(command, (project) => rollback(project, ref, message)), rollbackText);
    });
}
