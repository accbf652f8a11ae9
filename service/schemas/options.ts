import { z } from "@hono/zod-openapi";
import { DEFAULT_WINDOW, MOST_DAYS, MOST_SCANNED } from "../../core/mining/window.ts";
import { instantOf, TIME_FORMS } from "../../core/traces/time.ts";
import { note, ref } from "./fields.ts";
import { Split } from "./records.ts";

// The options that a request's body and a call of the library have in common.

export const upTo = (most: number, description: string) => z.int().min(1).max(most).optional().describe(description);

export const flag = (description: string) => z.boolean().optional().describe(description);
const rate = z.number().min(0).max(1e6);

const limit = upTo(1e9, "A fixed sample of this many cases.");
const sampling = {
  repeat: upTo(100, "Trials for each case. Default: evals.repeats."),
  concurrency: upTo(256, "Trials at once."),
};

export const evalOptions = {
  ref: ref("A version or a patch. Default: the live version.").optional(),
  split: Split.optional().describe("Default: train and holdout; for a patch, train."),
  limit,
  ...sampling,
  cache: flag("False takes new samples instead of stored ones."),
  control: flag("Run it against itself on new samples, to show the noise."),
  against: ref("Also show the paired gain over this version or patch.").optional(),
  model: z.string().max(200).optional().describe("Run the agent on this model instead."),
  price: z.strictObject({ input: rate, output: rate }).optional().describe("Of `model`, per million tokens."),
};

export const ablateOptions = {
  patches: z.array(ref("A patch.")).max(1000).optional().describe("Default: all that the live version holds."),
  split: z.enum(["train", "holdout"]).optional().describe("Default: train."),
  margin: z.number().gt(0).max(1).optional().describe("The smallest gain that matters. Default: 0.05."),
  remove: flag("Take dead weight out, one patch at a time, and measure again in between."),
  limit,
  ...sampling,
};

export const reportOptions = {
  sealed: flag("Open the sealed split and measure. Without it, the answer is the last such report."),
  ref: ref("A version. Default: the live one.").optional(),
  against: ref("The version to compare it with. Default: v1.").optional(),
  ...sampling,
};

export const validateOptions = {
  oracle: z.boolean().optional().describe("Instead, grade each Harbor task with its reference solution."),
};

export const verifyOptions = {
  head: z.string().max(100).optional().describe("A head from an earlier answer, which the ledger must still hold."),
  repair: flag("First rebuild the private git repository from the store."),
};

export const mineOptions = {
  model: z.boolean().optional().describe("False groups by signal, and spends nothing."),
  top: upTo(MOST_SCANNED, `Consider this many failed traces. Default: ${DEFAULT_WINDOW.top}.`),
  days: upTo(MOST_DAYS, `Go back this far from the newest trace. Default: ${DEFAULT_WINDOW.days}.`),
};

export const message = note("Why, for the record.");

export const rollbackOptions = {
  version: ref("Default: the one that the live version replaced.").optional(),
  patch: ref("Take this patch out, and keep the later ones.").optional(),
  pr: z.boolean().optional().describe("Also open a pull request that delivers the way back."),
  message,
};

export const canaryOptions = { version: ref("Refuse if another version is on trial by now.").optional(), message };

const gitName = (description: string) => z.string().min(1).max(255).optional().describe(description);

export const applyOptions = {
  force: z.boolean().optional().describe("Merge uncommitted edits into the live version, and do not refuse."),
};

export const prOptions = {
  base: gitName("The branch to merge into. Default: pr.base."),
  remote: gitName("The name of one of the repository's remotes, never a URL or a path. Default: pr.remote."),
  dryRun: z.boolean().optional().describe("Say what it would hold, and push nothing."),
};

const setting = (description: string) => z.string().max(200).optional().describe(description);

export const scheduleOptions = {
  cron: setting('Such as "0 2 * * *" or "@every 6h".'),
  timezone: setting("Such as Europe/Paris."),
};

export const time = (description: string) =>
  z
    .string()
    .refine((written) => instantOf(written, 0) !== undefined, TIME_FORMS.slice(0, -1))
    .optional()
    .describe(`${description} A date, a time or an age such as 7d.`);
export const atOf = (written: string | undefined) => (written ? instantOf(written, Date.now()) : undefined);
