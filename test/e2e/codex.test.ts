import { readFileSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { packageFile } from "../../adapters/package.ts";
import { onPath } from "../../adapters/programs/on-path.ts";
import { longTest } from "../support/long.ts";
import { ALL_RULES, csv, makeProject, tickets } from "../support/project.ts";
import { startScriptedProvider } from "../support/scripted-provider.ts";

longTest("the manual's recipe for Codex writes a patch from inside bubblewrap", async ({ skip }) => {
  skip(!onPath("codex") || process.platform !== "linux", "codex is not on PATH");
  const recipe = /```sh\n(# codex\.sh\n.*?)```/s.exec(
    readFileSync(packageFile("docs/reference/proposer.md"), "utf8"),
  )[1];
  const cmd = `ls "$RATCHET_EVIDENCE_DIR"; printf '${ALL_RULES.replaceAll("\n", "\\n")}' > rules.txt`;
  const provider = await startScriptedProvider(({ path, body }) => {
    if (path !== "/v1/responses") return { status: 400, body: { error: { message: "The miner gets no answer." } } };
    return body.input.some(({ type }) => type === "function_call_output")
      ? { text: "Title: Know every topic\nMechanism: state-rule\nFix-Percent: 100" }
      : { call: { name: "exec_command", input: { cmd } } };
  });
  onTestFinished(provider.close);
  const model = { name: "gpt-5", baseUrl: provider.baseUrl, price: { input: 1, output: 1 } };
  const project = makeProject({
    config: {
      ...{ sandbox: "bubblewrap", evals: { repeats: 1 }, budget: { usd: 1 } },
      proposer: { command: "sh codex.sh", model, patches: 1 },
    },
    files: { "codex.sh": recipe, "cases.csv": csv(tickets(40)) },
  });
  const [cycle] = (await project.json("run")).cycles;
  expect(cycle).toMatchObject({ outcome: "promoted", patches: [{ title: "Know every topic" }] });
  expect(cycle.spend.inputTokens).toBe(2000);
  const { input } = provider.requests.at(-1).body;
  expect(JSON.stringify(input)).toContain("# Weakness");
  expect(JSON.stringify(input.find(({ type }) => type === "function_call_output"))).toContain("brief.md");
});
