import type { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import type { GcOptions } from "../../service/gc.ts";
import { inProject, print, sharedOptions } from "../action.ts";
import { backupText, gcText, restoredText } from "../text/upkeep.ts";

export function addUpkeepCommands(program: Command): void {
  program.commandsGroup("Upkeep:");

  program
    .command("gc")
    .description("free disk space, and keep all that verify, replay and a rollback need")
    .option("--keep <age>", "prune the traces older than this, such as 90d; default: gc.keep, or else none")
    .option("--keep-size <size>", "prune all but the newest so much of them, such as 5GB; default: gc.keepSize")
    .option("--dry-run", "say what would go, and change nothing")
    .action(async (options: GcOptions, command: Command) => {
      const { gc } = await import("../../service/gc.ts");
      print(command, await inProject(command, (project) => gc(project, options)), gcText);
    });

  program
    .command("backup")
    .description("write the whole history to one file, also while a cycle or serve runs")
    .argument("<file>", "such as ../backups/ratchet.db")
    .action(async (file: string, _options, command: Command) => {
      const { backup } = await import("../../service/backup.ts");
      print(command, await inProject(command, (project) => backup(project, file)), backupText);
    });

  program
    .command("restore")
    .description("go back to a backup, and verify it")
    .argument("[file]", "one that `ratchet backup` wrote")
    .option("--in-place", "in place of a file: the database has been restored already, as by pg_restore")
    .action(async (file: string | undefined, { inPlace }: { inPlace?: boolean }, command: Command) => {
      if (Boolean(file) === Boolean(inPlace))
        throw new InputError("Name a file that `ratchet backup` wrote, or after pg_restore give --in-place alone.");
      const { restore, restoreInPlace } = await import("../../service/restore.ts");
      const result = await (file ? restore(sharedOptions(command).config, file) : inProject(command, restoreInPlace));
      print(command, result, restoredText);
      process.exitCode = result.ok ? 0 : 1;
    });
}
