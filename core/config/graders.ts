import { z } from "zod";
import { text } from "./values.ts";

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
/** It has no type in the JSON Schema, so that the config's reader does not take its keys for the config's own. */
const block = z.unknown().refine((value) => typeof value === "object" && value !== null, "must be a block or a list");
const share = z.number().min(0).max(1);

const INSTEAD = "Compare with this instead of the expected column. {{column}} is filled in from the case.";
const value = scalar.optional().describe(INSTEAD);

/** Each type also comes as `not-TYPE`. */
function grader<const Kind extends string, Shape extends z.ZodRawShape>(kinds: Kind[], shape: Shape, meaning: string) {
  const types = [...kinds, ...kinds.map((kind) => `not-${kind}` as const)];
  return z
    .strictObject({
      type: z.enum(types),
      ...shape,
      weight: z.number().min(0).optional().describe("Its share of the score. Default: 1. With 0 it is not run."),
      metric: scalar.optional().describe("A label, as in promptfoo. It changes nothing."),
    })
    .describe(meaning);
}

const Written = z.discriminatedUnion("type", [
  grader(
    ["equals"],
    { value: z.union([scalar, block]).optional().describe(`${INSTEAD} A block or a list is compared as JSON.`) },
    "The trimmed output is the answer.",
  ),
  grader(["contains", "icontains"], { value }, "The output contains the answer. icontains ignores letter case."),
  grader(
    ["contains-any", "contains-all", "icontains-any", "icontains-all"],
    {
      value: z
        .union([scalar, z.array(scalar).min(1)])
        .optional()
        .describe("A list, or text with commas. Default: the expected column."),
    },
    "The output contains one of the answers, or all of them.",
  ),
  grader(["starts-with"], { value }, "The output starts with the answer."),
  grader(["regex"], { value }, "The output matches the answer, a JavaScript regular expression."),
  grader(
    ["number"],
    {
      value,
      tolerance: z.number().min(0).optional().describe("The largest absolute difference that passes. Default: 0."),
    },
    "The last number in the output is the answer.",
  ),
  grader(
    ["is-json"],
    { value: z.union([text, block]).optional().describe("A JSON Schema that it must fit, or file://PATH.") },
    "The output is JSON.",
  ),
  grader(
    ["tool-calls"],
    {
      value: z
        .union([text, block])
        .optional()
        .describe("[{name, arguments}], or BFCL's possible answers. [] means no call. Default: the expected column."),
      from: z
        .enum(["output", "trace"])
        .optional()
        .describe("Where the calls are. Default: the output if it is a list of calls, or else the trace."),
    },
    "The agent made these tool calls and no others, in any order.",
  ),
  grader(
    ["javascript", "python"],
    {
      value: scalar.describe("Code over `output` and `context`, or file://PATH[:FUNCTION]."),
      threshold: z.number().optional().describe("The least score that passes. Default: any above 0."),
      config: block.optional().describe("Given to the code as context.config."),
    },
    "Your code returns true, a score or {pass, score, reason}.",
  ),
  grader(
    ["llm-rubric"],
    {
      value: z.union([scalar, block]).optional().describe("The rubric. Default: agreement with the expected column."),
      threshold: share.optional().describe("The least score that passes, if the judge passes it too."),
    },
    "The judge finds that the output meets the rubric.",
  ),
  grader(
    ["cost", "latency"],
    { threshold: z.number().min(0).describe("Dollars for cost, milliseconds for latency.") },
    "The trial took no more than the threshold.",
  ),
  grader(
    ["command"],
    {
      command: text.optional().describe("A shell command, run in this file's folder."),
      value: text.optional().describe("The same as command."),
      threshold: share.optional().describe("The least score that passes. Default: 1."),
    },
    "Your command reads {case, output, trace, workdir} on stdin and prints {score, reason}.",
  ).refine(({ command, value }) => (command === undefined) !== (value === undefined), {
    path: ["type"],
    error: 'needs one command to run. Write it as "{type: command, command: python3 grade.py}"',
  }),
]);

type GraderType = z.output<typeof Written>["type"];
export type GraderKind = Exclude<GraderType, `not-${string}`>;

/** One shape for every type. The schema has seen to it that a grader has only its own keys. */
export interface GraderConfig {
  type: GraderType;
  value?: string;
  /** The value was written as a list or a block, and is now its JSON. */
  json?: true;
  weight?: number;
  threshold?: number;
  tolerance?: number;
  from?: "output" | "trace";
  config?: unknown;
}

export const Grader = Written.transform(({ metric: _label, ...written }): GraderConfig => {
  const { command, value = command, ...rest } = written as typeof written & { command?: string; value?: unknown };
  if (value === undefined) return rest;
  return typeof value === "string" ? { ...rest, value } : { ...rest, value: JSON.stringify(value), json: true };
});

/** Without their `not-` forms. */
export const GRADER_KINDS = Written.options
  .flatMap((option): GraderType[] => option.shape.type.options)
  .filter((type): type is GraderKind => !type.startsWith("not-"));
