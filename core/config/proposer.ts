import { z } from "zod";
import { Model } from "./model.ts";
import { allowedHosts } from "./sandbox.ts";
import { duration, oneOrMany, text } from "./values.ts";

export const COMMAND_CALLS = 200;
const CONTEXT_TOKENS = 64_000;

/** Keys such as `gsk_…` are valid names too, but no name has so long a word. */
const variable = text
  .refine(
    (name) => /^[A-Za-z_]\w*$/.test(name) && !/[A-Za-z0-9]{24}/.test(name),
    "takes names of variables, such as ANTHROPIC_API_KEY, and no values",
  )
  .refine((name) => !name.startsWith("RATCHET_"), "must not name one of Ratchet's own variables");

export const Proposer = z.strictObject({
  model: Model.optional().describe(
    "The model that mines and writes patches, or that the command calls. Default: the agent's.",
  ),
  command: text
    .optional()
    .describe(
      "A command that writes the patches. It edits a copy of the harness in the sandbox, with a brief on stdin.",
    ),
  files: oneOrMany(text)
    .optional()
    .describe("Files, folders or globs, relative to this file, that the command needs besides its scripts."),
  env: z.array(variable).optional().describe("Names of the variables to pass to the command."),
  allowHosts: allowedHosts.optional().describe("What the command may reach over TCP besides the gateway."),
  image: text.optional().describe("The Docker image that the command runs in. Default: the sandbox of the trials."),
  maxCalls: z
    .int()
    .min(1)
    .optional()
    .describe(`The most model calls of the command for one patch. Default: ${COMMAND_CALLS}.`),
  patches: z.int().min(1).max(50).default(4).describe("Patches to try in one cycle."),
  contextTokens: z
    .int()
    .min(2000)
    .max(10_000_000)
    .default(CONTEXT_TOKENS)
    .describe("The context of the model that mines and proposes. Evidence is cut to fit."),
  guided: z
    .boolean()
    .optional()
    .describe(
      "Ask the model for words alone where Ratchet can make the edit, as suits a small one. Default: on up to 10,000 contextTokens.",
    ),
  timeout: duration.prefault("15m").describe("How long one proposal may take."),
});

/** A prompt's room in characters. A token of JSON or code is about three, and the reply and a repair need room too. */
export const promptRoom = ({ contextTokens = CONTEXT_TOKENS }: { contextTokens?: number }) => 2 * contextTokens;

export const isGuided = ({ guided, contextTokens = CONTEXT_TOKENS }: { guided?: boolean; contextTokens?: number }) =>
  guided ?? contextTokens <= 10_000;

/** A command makes its own edits, however small the model that mines for it. */
export const proposesGuided = (proposer: z.output<typeof Proposer>) => !proposer.command && isGuided(proposer);
