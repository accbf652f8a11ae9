import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { ALL_RULES, FIRST_RULES, makeProject } from "../support/project.ts";
import { makeModelProject } from "../support/scripted-agent.ts";
import { startScriptedModel } from "../support/scripted-model.ts";

/** An address on which a server of this test listened a moment ago. */
async function closedAddress() {
  const server = await startScriptedModel(() => "");
  await server.close();
  return server.baseUrl;
}

function expectOneParagraph({ code, stderr }, exitCode, pattern) {
  expect(stderr).toMatch(pattern);
  expect(stderr.trim().split("\n")).toHaveLength(1);
  expect(code).toBe(exitCode);
}

const MISTAKES = [
  [
    "an unknown key",
    2,
    /ratchet\.yaml.*\d.*concurency.*concurrency/,
    (project) => project.configure({ concurency: 2 }),
  ],
  ["a missing config", 2, /no config.*ratchet init/, (project) => rmSync(project.path("ratchet.yaml"))],
  [
    "a missing case file",
    2,
    /cases\.csv.*evals\.cases|evals\.cases.*cases\.csv/,
    (project) => rmSync(project.path("cases.csv")),
  ],
  ["a missing harness folder", 2, /harness\.path/, (project) => rmSync(project.path("agent"), { recursive: true })],
  [
    "a missing key",
    2,
    /MY_MISSING_KEY.*\.env/,
    (project) => project.configure({ model: { apiKeyEnv: "MY_MISSING_KEY" } }),
  ],
  [
    "a dead endpoint",
    1,
    /127\.0\.0\.1.*baseUrl/,
    async (project) => project.configure({ model: { baseUrl: await closedAddress() } }),
  ],
  [
    "too few trials",
    2,
    /budget\.trials is 50.*up to 180 trials.*Raise/,
    (project) => project.configure({ budget: { trials: 50 } }),
  ],
  [
    "too few dollars",
    2,
    /budget\.usd is \$0\.001.*Raise/,
    (project) => project.configure({ model: { price: { input: 2, output: 8 } }, budget: { usd: 0.001 } }),
  ],
  ["too little time", 2, /budget\.time is 10ms.*Raise/, (project) => project.configure({ budget: { time: "10ms" } })],
  ["a dollar budget with no price", 2, /price/, (project) => project.configure({ budget: { usd: 5 } })],
];

test.each(MISTAKES)(
  "%s is one paragraph with the fix, before any model call",
  async (_name, exitCode, pattern, make) => {
    const project = await makeModelProject();
    await make(project);
    expectOneParagraph(await project.run("run"), exitCode, pattern);
    const validation = await project.run("validate", "--json");
    expect(JSON.parse(validation.stdout)).toMatchObject({ ok: false, problems: [expect.stringMatching(pattern)] });
    expect(project.model.requests).toEqual([]);
  },
);

test("wrong usage exits 2, and with --json stdout is still one document", async () => {
  const project = makeProject();
  expectOneParagraph(await project.run("run"), 2, /Nothing can propose.*ratchet submit/);
  expectOneParagraph(await project.run("submit", "absent.diff"), 2, /absent\.diff/);
  expectOneParagraph(await project.run("submit", "cases.csv"), 2, /cases\.csv.*diff/);
  expectOneParagraph(await project.run("rollback"), 2, /no version yet/);
  expectOneParagraph(await project.run("show", "c9"), 2, /Nothing has the id "c9"/);
  const { code, stdout } = await project.run("eval", "--limit", "some", "--json");
  expect([code, JSON.parse(stdout).error.message]).toEqual([2, expect.stringContaining("whole number")]);
});

test("validate says why a harness gives no answer", async () => {
  const project = makeProject({ config: { harness: { command: "sh absent.sh" } } });
  expectOneParagraph(await project.run("validate"), 1, /gave no answer.*absent\.sh.*harness\.command/);
});

test("a proposer.command that fails ends the cycle with its error", async () => {
  const project = makeProject({
    config: { proposer: { command: "echo no licence >&2; exit 4" }, evals: { repeats: 1 } },
  });
  const { code, stdout, stderr } = await project.run("run", "--json", "--cycles", "3");
  expect([code, JSON.parse(stdout).cycles.map(({ outcome }) => outcome)]).toEqual([1, ["failed"]]);
  expect(stderr).toContain("proposer.command exited with code 4: no licence.");
});

test("a TEMPORAL_ADDRESS where nothing listens is an error, and no trial runs", async () => {
  const project = makeProject({ env: { TEMPORAL_ADDRESS: new URL(await closedAddress()).host } });
  expectOneParagraph(
    await project.run("submit", project.diffFile("rules.txt", FIRST_RULES, ALL_RULES)),
    1,
    /cannot be reached.*TEMPORAL_ADDRESS/,
  );
  expect(await project.json("cycles")).toMatchObject([{ outcome: "failed", spend: { trials: 0 } }]);
});
