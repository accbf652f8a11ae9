import { once } from "node:events";
import { type Command, Option } from "commander";
import { count } from "../../core/format.ts";
import { TRAINING_FORMATS, type TrainingFormat } from "../../core/training-formats.ts";
import type { TrainingCounts } from "../../service/training.ts";
import { inProject, print, printJson, say, sharedOptions } from "../action.ts";

function summary({ format, rows, groups, patches, withheld }: TrainingCounts, file?: string): string {
  const needs =
    format === "sft"
      ? "a patch that won its screen"
      : "a patch that won its screen, and a worse one for the same weakness and harness";
  const what = rows
    ? `Wrote ${count(rows, "row")} from ${count(groups, "group")}${file ? ` to ${file}` : ""}.`
    : patches
      ? `There are no rows: ${format} needs ${needs}. --format rewards has every patch.`
      : "There are no rows: no patch of a proposer has a verdict on train. `ratchet run` makes some.";
  const why = `Left out for quoting a case that is held out by now: ${count(withheld, "patch", "patches")}.`;
  return withheld ? `${what} ${why}` : what;
}

export function addTrainingCommands(program: Command): void {
  program
    .commandsGroup("Mine:")
    .command("export")
    .description("write what the cycles have learned, for other tools")
    .command("training")
    .description("write briefs, patches and their rewards on train as JSONL, to fine-tune a proposer")
    .option("-o, --output <file>", "the file to write (default: stdout)")
    .addOption(
      new Option("--format <format>", "every patch, each group's best, pairs for TRL or OpenAI, or labelled patches")
        .choices(TRAINING_FORMATS)
        .default("rewards"),
    )
    .action(async ({ output, format }: { output?: string; format: TrainingFormat }, command: Command) => {
      const { jsonLines, trainingData, writeRows } = await import("../../service/training.ts");
      await inProject(command, async (project) => {
        const { counts, rows } = await trainingData(project, format);
        if (output && output !== "-") {
          await writeRows(rows, output);
          print(command, { ...counts, file: output }, (result) => summary(result, output));
        } else if (sharedOptions(command).json) {
          const data = [];
          for await (const row of rows) data.push(row);
          printJson({ ...counts, data });
        } else {
          for await (const line of jsonLines(rows)) {
            // A reader such as `head` may leave early.
            const isRead = process.stdout.write(line) || (await once(process.stdout, "drain").catch(() => false));
            if (!isRead) return;
          }
          say(summary(counts));
        }
      });
    });
}
