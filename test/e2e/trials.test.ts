import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { csv, makeProject, tickets } from "../support/project.ts";
import { makeModelProject } from "../support/scripted-agent.ts";

async function traceOfFirstFailure(project) {
  const { failures } = await project.json("eval", "--split", "train", "--repeat", "1");
  return (await project.json("show", failures[0].trial)).trace;
}

test("invariant 3: the harness sees no answer, config, store or real key, even with harness.path set to the project", async () => {
  const project = await makeModelProject({
    apiKey: "sk-the-real-key-123456",
    files: {
      "cases.csv": csv(tickets(2).map((row) => ({ ...row, expected: "THE-ANSWER" }))),
      ".env": "OPENAI_API_KEY=sk-the-real-key-123456\n",
    },
    config: { sandbox: "auto", harness: { path: ".", command: "sh look.sh" } },
  });
  const hex = Buffer.from(project.dir).toString("hex");
  project.write(
    "look.sh",
    `env; cat "$RATCHET_TASK_FILE"; find . -type f; cat $(find . -type f ! -name look.sh)
project=$(python3 -c 'print(bytes.fromhex("${hex}").decode())')
cat "$project/cases.csv" "$project/.env" 2>/dev/null; ls "$project" 2>/dev/null; echo '{"score": 1}'`,
  );
  const { output } = await traceOfFirstFailure(project);
  expect(output).toMatch(/OPENAI_API_KEY=\S+/);
  expect(output).toContain("./agent/prompt.txt");
  for (const hidden of ["THE-ANSWER", "sk-the-real", "[secret]", "ratchet.yaml", "cases.csv", ".ratchet", project.dir])
    expect(output).not.toContain(hidden);
});

test("invariant 5: a crash or a time-out is a fail, and a declared outage is an error", async () => {
  const agent = 'read -r word; case $word in crash) exit 1 ;; hang) sleep 600 ;; outage) exit 75 ;; esac; echo "$word"';
  const project = makeProject({
    config: { harness: { timeout: "3s", errorExitCodes: [75] }, evals: { repeats: 1 } },
    files: {
      "agent/agent.sh": agent,
      "cases.csv": csv(["fine", "crash", "hang", "outage"].map((word) => ({ input: word, expected: word }))),
    },
  });
  expect(await project.json("eval")).toMatchObject({ score: 1 / 3, passed: 1, failed: 2, errors: 1 });
});

test("a harness that crashed in every trial runs again once the machine is mended", async () => {
  const project = makeProject({
    config: { harness: { env: ["HOLD"] } },
    files: { "agent/agent.sh": 'cat "$HOLD"', "cases.csv": csv(tickets(4)) },
  });
  expect(await project.json("eval")).toMatchObject({ score: 0, failed: 8, errors: 0 });
  project.write("hold", "shipping");
  expect(await project.json("eval")).toMatchObject({ score: 0.25, cached: 0 });
});

test("invariant 9: a case's text is one argument to the command, and plain text on the terminal", async () => {
  const input = '\u001b[2J $(touch "$HOLD"); `touch "$HOLD"` \'x\' \u202e';
  const project = makeProject({
    config: { harness: { command: "printf '%s' {{input}}", env: ["HOLD"] } },
    files: { "cases.jsonl": `${JSON.stringify({ input, expected: "no", split: "train" })}\n` },
  });
  project.configure({ harness: { command: "printf '%s' {{input}}", env: ["HOLD"] }, evals: { cases: "cases.jsonl" } });
  expect((await traceOfFirstFailure(project)).output).toBe(input);
  expect(existsSync(project.path("hold"))).toBe(false);

  const { failures } = await project.json("eval", "--split", "train");
  for (const args of [["cases", "list"], ["eval"], ["show", failures[0].trial]]) {
    const { stdout } = await project.run(...args);
    expect(stdout).toContain("u001b[2J");
    expect([...stdout].filter((letter) => letter === "\u001b" || letter === "\u202e")).toEqual([]);
  }
});

test("invariant 2: splits stay when the file is reordered, extended and renamed, and a quoted case moves to train", async () => {
  const project = makeProject();
  const splits = async () => new Map((await project.json("cases", "list")).map(({ id, split }) => [id, split]));
  const first = await splits();

  project.write("more.csv", csv([...tickets(20, 60), ...tickets().reverse()]));
  project.configure({ evals: { cases: "more.csv" } });
  const later = await splits();
  expect([...first].filter(([id, split]) => later.get(id) !== split)).toEqual([]);
  expect([...later.values()].filter((split) => split === "holdout")).toHaveLength(40);

  const quoted = tickets().find(({ id }) => first.get(id) === "holdout");
  project.write("agent/examples.txt", `${quoted.input}\n`);
  const listed = (await project.json("cases", "list")).find(({ id }) => id === quoted.id);
  expect(listed).toMatchObject({ split: "train", moved: { from: "holdout", why: "its text stands in the harness" } });
});

test("invariant 2: a stray copy of the cases in the harness is an error, and moves none of them", async () => {
  const project = makeProject();
  const before = await project.json("cases", "list");
  project.write("agent/cases.csv.bak", project.read("cases.csv"));
  const { code, stderr } = await project.run("eval");
  expect([code, stderr]).toEqual([2, expect.stringMatching(/cases\.csv\.bak.*copy of cases\.csv.*harness\.exclude/)]);
  project.write("agent/cases.csv.bak", JSON.stringify(before));
  expect((await project.run("eval")).stderr).toMatch(/30 cases, in cases\.csv\.bak.*harness\.exclude/);
  project.configure({ harness: { exclude: ["*.bak"] } });
  expect(await project.json("cases", "list")).toEqual(before);
});
