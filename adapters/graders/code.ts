import { kindOf } from "../../core/config/grader-kind.ts";
import type { GraderConfig } from "../../core/config/graders.ts";
import { clip, oneLine } from "../../core/format.ts";
import type { Message } from "../../core/trace.ts";
import { excerpt } from "../text/excerpt.ts";
import { Fault, type Subject, type Verdict } from "./grader.ts";
import { isObject, parsedJson } from "./json.ts";
import { JAVASCRIPT_RUNNER, PYTHON_RUNNER } from "./runners.ts";
import { shown } from "./text.ts";
import { fileReference } from "./value-files.ts";
import { lastJson, reasonFrom } from "./verdict.ts";

/** Runs a command outside the sandbox and gives its stdout. Any other end is a `Fault`. */
export type RunScript = (command: string, stdin: string, env?: Record<string, string>) => Promise<string>;

/** Every column that a script may read, the answers included. */
export const varsOf = ({ input, inputColumn, expected, vars, answers }: Subject): Record<string, string> => ({
  input,
  ...(inputColumn && { [inputColumn]: input }),
  ...(expected !== undefined && { expected }),
  ...vars,
  ...answers,
});

/** promptfoo's `javascript` and `python`, each in a process of its own, which a time-out can end. */
export async function runCode(
  code: string,
  config: GraderConfig,
  subject: Subject,
  { output, conversation }: { output: string; conversation?: Message[] },
  run: RunScript,
): Promise<Verdict> {
  const vars = varsOf(subject);
  const context = {
    prompt: subject.input,
    vars,
    test: { vars },
    config: config.config ?? {},
    providerResponse: { output },
    conversation,
  };
  const job = JSON.stringify({ ...(fileReference(config.value) ?? { code }), output, context });
  const printed = await (kindOf(config) === "python"
    ? run(`exec "\${RATCHET_PYTHON:-python3}" -c "$RATCHET_RUNNER"`, job, { RATCHET_RUNNER: PYTHON_RUNNER })
    : run('exec "$RATCHET_NODE" -e "$RATCHET_RUNNER"', job, {
        RATCHET_RUNNER: JAVASCRIPT_RUNNER,
        RATCHET_NODE: process.execPath,
      }));

  const { result, rejected } = lastJson(printed) ?? {};
  const name = `\`${clip(oneLine(config.value ?? ""), 160)}\``;
  if (rejected !== undefined)
    return { pass: false, final: true, reason: `${name}: ${reasonFrom(rejected)}, got ${shown(output)}` };
  const { pass, score, reason } = verdictOf(result, config.threshold);
  const plain = `${name} returned ${typeof result === "number" ? score : pass}${pass ? "" : ` for ${shown(output)}`}`;
  return { pass, score: Math.min(1, Math.max(0, score)), reason: reasonFrom(reason) || plain };
}

function verdictOf(
  returned: unknown,
  threshold: number | undefined,
): { pass: boolean; score: number; reason?: unknown } {
  const result = typeof returned === "string" ? (parsedJson(returned) ?? parsedJson(returned.toLowerCase())) : returned;
  if (typeof result === "boolean") return { pass: result, score: Number(result) };
  const fields = isObject(result) ? result : { score: result };
  const pass = fields.pass ?? fields.pass_;
  const score = fields.score === undefined && typeof pass === "boolean" ? Number(pass) : fields.score;
  if (typeof score !== "number" || !Number.isFinite(score) || (pass !== undefined && typeof pass !== "boolean")) {
    const got = returned === undefined || returned === null ? "nothing" : excerpt(JSON.stringify(returned));
    throw new Fault(`it returned ${got}, and must return true, false, a number or {pass, score, reason}`);
  }
  const reaches = threshold === undefined ? pass !== undefined || score > 0 : score >= threshold;
  return { pass: reaches && pass !== false, score, reason: fields.reason };
}
