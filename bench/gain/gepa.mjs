// GEPA's arm. It rewrites the harness's prompt; its trials and its reflections are run here, like every other call.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { CALLS, GEPA_VALIDATION, MODELS, WRITER_TOKENS } from "./plan.mjs";
import { inRepository, run, runCase } from "./suite.mjs";

const VERSION = "0.1.4";

async function pythonWithGepa(venv) {
  const python = join(venv, "bin", "python");
  if (!existsSync(python)) await run("python3", ["-m", "venv", venv]);
  await run(python, ["-m", "pip", "install", "--quiet", `gepa==${VERSION}`]);
  return python;
}

/** The prompt as the model gets it. GEPA would not know what a placeholder stands for. */
async function seedPrompt(suite) {
  let prompt;
  const listen = async ({ messages }) => {
    prompt = messages[0].content;
    return { status: 200, reply: { choices: [{ message: { content: "" } }] } };
  };
  await runCase(suite, suite.unchanged, suite.inSplit("train")[0], listen);
  return prompt;
}

export async function optimise(suite, ask, dir) {
  const [harness, log] = [join(dir, "harness"), join(dir, "calls.jsonl")];
  rmSync(dir, { recursive: true, force: true });
  cpSync(suite.unchanged, harness, { recursive: true });
  const use = (prompt) => writeFileSync(join(harness, "prompt.md"), prompt);
  const spend = { calls: 0, writerCalls: 0, tokens: 0 };
  const count = (spent) => {
    for (const key of Object.keys(spend)) spend[key] += spent[key];
  };

  const answers = {
    async start() {
      const holdout = suite.inSplit("holdout");
      const train = [...suite.inSplit("train"), ...holdout.slice(GEPA_VALIDATION)];
      return { prompt: await seedPrompt(suite), train, validation: holdout.slice(0, GEPA_VALIDATION) };
    },
    async evaluate({ prompt, cases }) {
      use(prompt);
      const trials = [];
      for (const each of cases) trials.push(await runCase(suite, harness, each, ask, { log }));
      trials.forEach(count);
      return trials;
    },
    async reflect({ prompt }) {
      const messages = [{ role: "user", content: prompt }];
      const settings = { temperature: 0.7, seed: spend.writerCalls, max_tokens: WRITER_TOKENS.gepa };
      const { status, reply } = await ask({ model: MODELS.writer, messages, ...settings });
      if (status !== 200) throw new Error(`GEPA's reflection failed: ${JSON.stringify(reply)}`);
      const text = reply.choices[0].message.content;
      appendFileSync(log, `${JSON.stringify({ role: "writer", text, messages })}\n`);
      count({ calls: 1, writerCalls: 1, tokens: reply.usage.total_tokens });
      return text;
    },
    // GEPA asks between iterations, so it may finish one past the budget.
    spent: () => spend.calls >= CALLS,
    finish({ prompt, validation }) {
      use(prompt);
      spend.validation = validation;
      return null;
    },
  };

  const python = await pythonWithGepa(join(suite.dir, "..", "venv"));
  const child = spawn(python, [inRepository("bench/gain/run_gepa.py")], { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(child, "exit");
  for await (const line of createInterface(child.stdout)) {
    const { question, ...details } = JSON.parse(line);
    child.stdin.write(`${JSON.stringify(await answers[question](details))}\n`);
  }
  if ((await ended)[0] !== 0) throw new Error("GEPA failed; its output is above.");
  return spend;
}
