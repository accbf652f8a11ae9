import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { makeProject } from "../support/project.ts";
import { startScriptedModel } from "../support/scripted-model.ts";

/** The recipe of docs/your-agent.md. */
const RUN = `export MSWEA_CONFIGURED=1 MSWEA_COST_TRACKING=ignore_errors LITELLM_LOCAL_MODEL_COST_MAP=True
mini --yolo --exit-immediately -l 0 -c mini.yaml -c prompt.yaml -m openai/gpt-4.1-mini -t "$(cat)" >&2 && cat answer.txt
`;
const PROMPT = `agent:
  system_template: Answer a question about the files here. Write the answer, and nothing else, to answer.txt.
`;
const STEPS = ["cat fruit.txt", "tail -n 1 fruit.txt > answer.txt", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"];

test("mini-swe-agent runs unchanged in bubblewrap, and its trace shows its steps", {
  timeout: 1_800_000,
}, async ({ skip }) => {
  skip(!process.env.RATCHET_TEST_MINI, "RATCHET_TEST_MINI is not set: mini-swe-agent's install is too heavy for CI");
  const model = await startScriptedModel(({ messages }) => {
    const step = messages.filter(({ role }) => role === "tool").length;
    return { content: `Step ${step + 1}.`, toolCalls: [{ name: "bash", arguments: { command: STEPS[step] } }] };
  });
  onTestFinished(() => model.close());
  const project = makeProject({
    files: {
      "agent/agent.sh": null,
      "agent/rules.txt": null,
      "agent/run.sh": RUN,
      "agent/prompt.yaml": PROMPT,
      "agent/fruit.txt": "pear\nfig\nplum\n",
      "cases.csv": "input,expected,split\nWhich fruit is last?,plum,train\nWhich fruit is first?,pear,train\n",
    },
  });
  rmSync(project.path("ratchet.yaml"));
  await project.json("init");
  const config = parse(project.read("ratchet.yaml"));
  config.harness.setup = "pip install mini-swe-agent==2.4.6";
  config.model.baseUrl = model.baseUrl;
  project.write("ratchet.yaml", stringify({ ...config, sandbox: "bubblewrap" }));

  const result = await project.json("eval", "--repeat", "1");
  expect(result).toMatchObject({ trials: 2, passed: 1, failed: 1, errors: 0 });
  const { stdout } = await project.run("show", result.failures[0].trial);
  expect(stdout).toMatch(
    /Answer a question.*first\?.*→ bash.*cat fruit.txt.*Model call 2.*pear\\nfig\\nplum.*tail -n 1.*Model call 3.*COMPLETE_TASK.*output +plum/s,
  );
});
