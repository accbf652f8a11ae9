// The patches that Ratchet can make from a model's words alone: for each a narrow question, and the edit for its answer.
import { z } from "zod";
import { count, oneLine } from "../../format.ts";
import type { Edit } from "../../patch/edits.ts";
import type { Exchange } from "./exchange.ts";
import { afterTheInput, asEarlierTurns, type Example, type UserTurn } from "./wiring.ts";

export interface Scene {
  exchange: Exchange;
  turn?: UserTurn;
  promptFile?: string;
  labels: string[];
  /** How many examples fit in one reply. */
  mostExamples: number;
  /** Whether a text would be rejected for copying a train case. */
  copies(text: string): boolean;
}

export type Made = { title: string; edit: Edit } | { complaint: string };

export interface Move {
  /** The name of its prompt. */
  prompt: string;
  /** Ends the question. */
  wanted?: string;
  schema: z.ZodType;
  make(reply: unknown): Made;
}

const LEAST_EXAMPLES = 2;
const FREE_EXAMPLES = 6;
const COPIED = "That copies the cases shown. Write your own words, with other names, things and numbers.";

const moveOf = <T>(prompt: string, schema: z.ZodType<T>, make: (reply: T) => Made): Move => ({
  prompt,
  schema,
  make: (reply) => make(schema.parse(reply)),
});

/** An example that copies a case, or that the agent shows already, is dropped, and does not take the others with it. */
function withExamples({ exchange, copies }: Scene, turn: UserTurn, written: Example[]): Made {
  const { before, after, examples: shown } = exchange;
  const whole = written.filter(({ input, reply }) => input.trim() && reply.trim());
  const own = whole.filter(({ input, reply }) => !copies(`${input}\n${reply}`));
  const distinct = new Map(own.map(({ input, reply }) => [before + input.trim() + after, reply.trim()]));
  const examples = [...distinct].flatMap(([input, reply]) => (shown.includes(input) ? [] : { input, reply }));
  if (examples.length < LEAST_EXAMPLES)
    return { complaint: own.length < whole.length ? COPIED : "Write more examples, and other ones." };
  return { title: `Show ${count(examples.length, "example")} as earlier turns`, edit: asEarlierTurns(turn, examples) };
}

function examples(scene: Scene): Move | undefined {
  const { turn, mostExamples } = scene;
  if (!turn) return undefined;
  const labels = scene.labels.slice(0, mostExamples);
  if (labels.length === 0) {
    const most = Math.min(FREE_EXAMPLES, mostExamples);
    const list = z.array(z.object({ input: z.string(), reply: z.string() }));
    const schema = z.object({ examples: list.meta({ minItems: most, maxItems: most }) });
    const move = moveOf("guided-examples", schema, (reply) => withExamples(scene, turn, reply.examples.slice(0, most)));
    return { ...move, wanted: `Write ${count(most, "example")}.` };
  }
  // With the labels as keys, a model can neither miss one nor misspell it. A reply that was cut off lacks the last.
  const schema = z.preprocess(
    (given) => ({ ...Object.fromEntries(labels.map((label) => [label, ""])), ...(given as object) }),
    z.object(Object.fromEntries(labels.map((label) => [label, z.string()]))),
  );
  const move = moveOf("guided-labels", schema, (inputs) =>
    withExamples(
      scene,
      turn,
      labels.map((reply) => ({ input: inputs[reply] ?? "", reply })),
    ),
  );
  return { ...move, wanted: `Write one input for each of: ${labels.join(", ")}.` };
}

function withWords({ copies }: Scene, prompt: string, made: (text: string) => Made): Move {
  return moveOf(prompt, z.object({ problem: z.string(), text: z.string() }), ({ text }) => {
    if (!text.trim()) return { complaint: "text is empty." };
    return copies(text) ? { complaint: COPIED } : made(text.trim());
  });
}

function reminder(scene: Scene): Move | undefined {
  const { turn, exchange } = scene;
  if (!turn || exchange.after.trim()) return undefined;
  return withWords(scene, "guided-reminder", (text) => ({
    title: `After each input, say: ${oneLine(text)}`,
    edit: afterTheInput(turn, text),
  }));
}

function rule(scene: Scene): Move | undefined {
  const { promptFile: file } = scene;
  if (!file) return undefined;
  return withWords(scene, "guided-rule", (text) => ({
    title: `Add to the prompt: ${oneLine(text)}`,
    edit: { action: "append", file, text: `\n${text}` },
  }));
}

/** By mechanism. Each gives undefined where the harness has no place for its edit. */
export const MOVES: Record<string, (scene: Scene) => Move | undefined> = {
  "add-examples": examples,
  "restate-task": reminder,
  "state-rule": rule,
};
