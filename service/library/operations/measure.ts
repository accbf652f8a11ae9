import { z } from "@hono/zod-openapi";
import { TRAINING_FORMATS } from "../../../core/training-formats.ts";
import { REPORT_FORMATS } from "../../dashboard/pages.ts";
import { texts } from "../../schemas/fields.ts";
import { AblateResult, SealedReport } from "../../schemas/measure.ts";
import { MineResult } from "../../schemas/mining.ts";
import { ablateOptions, evalOptions, mineOptions, reportOptions, validateOptions } from "../../schemas/options.ts";
import { Case } from "../../schemas/records.ts";
import { Validation } from "../../schemas/validation.ts";
import { EvalResult } from "../../schemas/work.ts";
import { operation } from "../operation.ts";
import { path } from "../path.ts";

const counts = {
  format: z.enum(TRAINING_FORMATS),
  rows: z.int(),
  groups: z.int(),
  patches: z.int(),
  withheld: z.int().describe("Patches whose brief quotes a case that is held out by now."),
};

export const measureOperations = {
  validate: operation(
    {
      summary: "Checks the config, cases, sandbox and model with one trial. See `ok`.",
      options: validateOptions,
      reply: Validation,
    },
    async (project, options, observer) => {
      const { validate, validationView } = await import("../../validate.ts");
      return validationView(await validate(project.configFile, observer, options));
    },
  ),
  "cases list": operation(
    { summary: "The cases as they were read, with their splits.", reply: z.array(Case) },
    async (project) => (await import("../../cases.ts")).listCases(project),
  ),
  eval: operation(
    {
      summary: "Scores a version or a patch. The score rests on `scored` cases.",
      options: evalOptions,
      reply: EvalResult,
    },
    async (project, options, observer) => (await import("../../eval.ts")).evaluate(project, options, observer),
  ),
  ablate: operation(
    {
      summary: "Measures what each promoted patch adds to the live version.",
      options: ablateOptions,
      reply: AblateResult,
    },
    async (project, options, observer) => (await import("../../measure/ablate.ts")).ablate(project, options, observer),
  ),
  report: operation(
    {
      summary: "The gain since v1 on the sealed split, or with `output` a report in a file.",
      options: {
        ...reportOptions,
        output: path("The dashboard (.html), a summary (.md) or the trials (.csv).").optional(),
      },
      reply: SealedReport,
      written: z.object({
        file: z.string(),
        format: z.enum(REPORT_FORMATS),
        bytes: z.int(),
        leftOut: texts,
        sealed: SealedReport.optional(),
      }),
    },
    async (project, { output, ...options }, observer) =>
      output === undefined
        ? (await import("../../measure/report.ts")).report(project, options, observer)
        : (await import("../../report/write.ts")).writeReport(project, output, options, observer),
  ),
  mine: operation(
    {
      summary: "Finds the weaknesses in imported traces and stored train failures.",
      options: mineOptions,
      reply: MineResult,
    },
    async (project, options, observer) => (await import("../../mine.ts")).mineNow(project, options, observer),
  ),
  "export training": operation(
    {
      summary: "Briefs, patches and their rewards on train, to fine-tune a proposer.",
      options: {
        format: counts.format.default("rewards").describe("Default: rewards."),
        output: path("Write the rows to this file, as JSON lines.").optional(),
      },
      reply: z.object({ ...counts, data: z.array(z.unknown()) }),
      written: z.object({ ...counts, file: z.string() }),
    },
    async (project, { format, output }) => {
      const { trainingData, writeRows } = await import("../../training.ts");
      const found = await trainingData(project, format);
      const data = [];
      if (output) await writeRows(found.rows, output);
      else for await (const row of found.rows) data.push(row);
      return { ...found.counts, ...(output ? { file: output } : { data }) };
    },
  ),
};
