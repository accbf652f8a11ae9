import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { askedIn } from "../../activities/ask.ts";
import { inputKey } from "../../core/splits.ts";
import { mineNow } from "../../service/mine.ts";
import { withProject } from "../../service/project.ts";
import { longTest } from "../support/long.ts";
import { assistant, call, FAILED, failingIn, failuresIn, importedTrace, PASSED, user } from "../support/production.ts";
import { csv, tickets } from "../support/project.ts";
import { appending, diagnose, HELPFUL, makeModelProject, routeByPrompt } from "../support/scripted-agent.ts";

test("a model mines and proposes; bad replies are repaired, and an invented quote is dropped", async () => {
  const mined = [];
  const miner = (body) => {
    const diagnosis = JSON.parse(diagnose(body));
    diagnosis.weaknesses[0].evidence.push({ failure: 2, quote: "words that nobody wrote" });
    diagnosis.weaknesses.push({ ...diagnosis.weaknesses[0], title: "A wrong label", blame: "label" });
    return mined.push(body) === 1 ? "Here are my thoughts." : JSON.stringify(diagnosis);
  };
  const missing = JSON.stringify({
    edits: [{ action: "replace", file: "prompt.txt", find: "absent", text: "x" }],
    title: "t",
    fixes: "",
    risks: "",
  });
  const project = await makeModelProject({
    replies: [appending("Be brief."), missing, appending(HELPFUL)],
    scripts: { miner },
    config: { proposer: { patches: 3 } },
  });

  const { live, cycles } = await project.json("run");
  expect(live).toBe("v2");
  expect(cycles[0].patches).toMatchObject([
    { status: "rejected", stage: "screen", weakness: "w1" },
    { status: "promoted", weakness: "w1" },
  ]);
  expect(cycles[0].notes).toEqual(["On w1, the proposer declined."]);
  expect(cycles[0].weaknesses).toMatchObject([
    { evidence: [{ quote: expect.stringContaining("ticket") }] },
    { blame: "label" },
  ]);
  expect(await project.json("show", "p2")).toMatchObject({
    diff: expect.stringContaining(`+${HELPFUL}`),
    prediction: { fixes: "those topics" },
  });
  expect(project.requestsOf("proposer")[1].messages[1].content).toMatch(
    /Be brief.*"status":"rejected".*changed no result/,
  );
  expect(new Set(project.model.requests.map(({ body }) => body.model))).toEqual(new Set(["scripted"]));

  const { trace } = await project.json("show", cycles[0].weaknesses[0].evidence[0].trial);
  expect(trace.calls).toMatchObject([
    { messages: [{ role: "system" }, { role: "user", content: trace.input }], reply: { content: "other" } },
  ]);
  // Seven of the 30 train cases were shown, one of them for contrast, and the screen left them out.
  expect((await project.json("show", "p2")).screen.cases).toBe(23);
});

test("invariant 1: in three cycles, nothing of a held-out case reaches the miner or the proposer", async () => {
  const rows = tickets(72).map((row, index) =>
    index < 40
      ? { ...row, queue: row.expected, split: "train" }
      : {
          id: `UNSEEN-${index}`,
          input: `UNSEEN from u${index}@example.org: ${row.input}`,
          expected: `${row.expected} UNSEEN`,
          queue: row.expected,
          split: index < 68 ? "holdout" : "sealed",
        },
  );
  const late = rows.pop();
  // Like a real one, this miner repeats what it has read.
  const miner = (body) => {
    const quoted = failuresIn(body).filter(({ from }, index) => from || index === 0);
    const evidence = quoted.slice(0, 6).map(({ failure, input }) => ({ failure, quote: input }));
    const cause = quoted.map(({ input }) => input).join(" ");
    return JSON.stringify({
      weaknesses: [{ evidence, cause, title: "Topics", component: "context", blame: "harness" }],
    });
  };
  const project = await makeModelProject({
    replies: ["invoice", "password", "refund"].map((topic) => appending(`Also know ${topic}.`)),
    scripts: { miner },
    config: {
      proposer: { patches: 1 },
      evals: { grade: [{ type: "equals", value: "{{queue}}" }] },
    },
    files: { "cases.csv": csv(rows) },
  });

  const disguises = [
    (text) => [user(text.toUpperCase())],
    (text) => [user(text.replaceAll(" ", " \n  "))],
    (text) => [user(`<ticket>${text}</ticket> Answer in one word.`)],
    (text) => [user("Hello"), assistant("How can I help?"), user(text)],
    (text) => [user("Take the next ticket."), call("next_ticket", JSON.stringify({ text }))],
  ];
  const matching = [...rows.slice(40), late].map(({ input }, index) =>
    importedTrace([...disguises[index % 5](input), assistant("UNSEEN answer")], {
      outcome: input !== late.input && index % 4 === 0 ? PASSED : FAILED,
    }),
  );
  await withProject(project.path("ratchet.yaml"), async (opened) => {
    await opened.store.imported.put([...matching, ...failingIn("track", "no such parcel", 2)]);
    await mineNow(opened, {}, { say() {}, progress() {}, signal: new AbortController().signal });
  });
  // That trace matched no case when it was mined. From here on it matches a sealed one.
  expect(JSON.stringify(project.model.requests.splice(0))).toMatch(/unseen/i);
  project.write("cases.csv", csv([...rows, late]));

  const prompt = project.read("agent/prompt.txt");
  const leak = project.diffFile("prompt.txt", prompt, `${prompt}${rows[41].input} is ${rows[41].expected}\n`);
  const leaky = await project.json("submit", leak, "-m", "UNSEEN");
  expect(leaky.cycles[0].patches).toMatchObject([{ stage: "check", reason: expect.not.stringContaining("UNSEEN") }]);

  const { cycles } = await project.json("run", "--cycles", "3");
  expect(cycles.map(({ certificate }) => certificate?.passed)).toEqual([true, true, true]);
  const received = project.requestsOf("miner", "proposer").map((body) => JSON.stringify(body));
  expect(received).toHaveLength(6);
  for (const text of received) expect(text).toContain("no such parcel");
  expect(received.join()).not.toMatch(/unseen|holdout|sealed/i);
  expect(JSON.stringify(project.requestsOf("agent"))).toContain("UNSEEN");

  const [{ id, history }] = await project.json("weaknesses");
  expect(id).toBe("w1");
  expect(history.map(({ mining, of }) => [mining, of])).toEqual([
    ["m1", 3],
    ["c2", 32],
    ["c3", 22],
    ["c4", 12],
  ]);
  await withProject(project.path("ratchet.yaml"), async ({ store }) => {
    expect(await askedIn(store, "c3", "miner", 0)).toMatchObject({
      user: project.requestsOf("miner")[1].messages[1].content,
      answer: { value: { weaknesses: [{ title: "Topics" }] } },
    });
  });
});

test("when every train case passes, production failures are the evidence, and a train case among them is shown", async () => {
  const rows = tickets(64).filter(({ expected }) => expected === "shipping");
  const project = await makeModelProject({
    files: { "cases.csv": csv(rows.map((row, index) => ({ ...row, split: index < 8 ? "train" : "holdout" }))) },
  });
  const known = importedTrace([user(rows[0].input), call("track", "Error: no such parcel", true)], { outcome: FAILED });
  const opened = (use) => withProject(project.path("ratchet.yaml"), ({ store }) => use(store));
  await opened(({ imported }) => imported.put([known]));

  const [{ baseline, weaknesses }] = (await project.json("run")).cycles;
  expect([baseline.score, weaknesses]).toMatchObject([1, [{ count: 1, evidence: [{ trace: known.id, step: 1 }] }]]);
  expect(project.requestsOf("proposer")[0].messages[1].content).toMatch(/no such parcel.*# Passing runs/s);
  await opened(async ({ ledger, blobs }) => {
    const { cycles, minings } = await ledger.state();
    expect(cycles.get("c1").mined.shown).toContain(inputKey(rows[0]));
    expect(await blobs.getJson(minings.get("c1").survey.considered)).toEqual([known.id]);
  });
});

test("invariant 5: a provider's fault is retried and never scored", async () => {
  let broken = "n1x";
  const agent = (body) =>
    body.messages[1].content.includes(broken)
      ? { status: 503, message: "down", headers: { "retry-after": "0" } }
      : routeByPrompt(body);
  const project = await makeModelProject({ scripts: { agent }, files: { "cases.csv": csv(tickets(4)) } });
  expect(await project.json("eval")).toMatchObject({
    score: 1 / 3,
    cases: 4,
    scored: 3,
    passed: 1,
    failed: 2,
    errors: 1,
  });
  broken = "nothing";
  expect(await project.json("eval")).toMatchObject({ score: 0.25, failed: 3, errors: 0, cached: 3 });
});

test("invariant 6: parallel calls cannot pass the budget", async () => {
  const project = await makeModelProject({
    config: { model: { price: { input: 1000, output: 1000 } }, budget: { usd: 1 }, concurrency: 16 },
  });
  const { code, stderr } = await project.run("eval");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^budget\.usd was reached after \d+ of 60 trials/)]);
  const { spentUsd } = await project.json("status");
  expect(spentUsd).toBeLessThanOrEqual(1);
  expect(spentUsd).toBeGreaterThan(0.5);
});

test("invariant 6: the miner and the proposer spend from the cycle's one budget", async () => {
  const free = { input: 0, output: 0 };
  const project = await makeModelProject({ replies: [appending(HELPFUL)] });
  const priced = (usd) => ({
    model: { price: free },
    proposer: { patches: 1, model: { name: "large", price: { input: 100, output: 100 } } },
    budget: { usd },
  });

  project.configure(priced(0.01));
  const refused = await project.run("run");
  expect([refused.code, refused.stderr]).toEqual([
    2,
    expect.stringContaining("budget.usd is $0.01, which is too small for one cycle"),
  ]);
  expect(project.model.requests).toEqual([]);

  project.configure(priced(5));
  const [cycle] = (await project.json("run")).cycles;
  expect(cycle.outcome).toBe("promoted");
  expect(cycle.spend.usd).toBeGreaterThan(0.05);
  expect(project.requestsOf("miner", "proposer").map(({ model }) => model)).toEqual(["large", "large"]);
});

longTest("a trial budget cuts the search short, keeps the gate's share, and the next cycle goes on", async () => {
  const project = await makeModelProject({
    replies: [appending("Be brief."), appending(HELPFUL)],
    config: { budget: { trials: 180 } },
  });
  const [first] = (await project.json("run")).cycles;
  expect(first).toMatchObject({
    outcome: "budget-exhausted",
    patches: [{ status: "rejected" }, { status: "proposed" }],
  });
  expect(first.spend.trials).toBeLessThanOrEqual(180 - 90);
  const [second] = (await project.json("run")).cycles;
  expect(second).toMatchObject({ outcome: "promoted", patches: [{ id: "p2" }] });
});

longTest("a cycle that promotes says that its budget left a patch untried", async () => {
  const project = await makeModelProject({
    replies: [appending("Also know invoice."), appending(HELPFUL)],
    config: { budget: { trials: 180 } },
  });
  expect((await project.json("run")).cycles[0]).toMatchObject({
    patches: [{ status: "promoted" }, { status: "proposed" }],
    notes: [expect.stringMatching(/^budget.trials .* no more patches are tried/)],
  });
});

longTest(
  "invariant 10: a replay says so, gives the same verdicts at any concurrency, and never guesses a call",
  async () => {
    const project = await makeModelProject({
      replies: [appending("Be brief."), appending(HELPFUL)],
      config: { recording: { file: "calls.jsonl", mode: "record" } },
    });
    const verdicts = ({ cycles: [{ outcome, patches, certificate, spend }] }) => [
      outcome,
      patches.map(({ reason }) => reason),
      certificate.differences,
      spend.trials,
    ];
    const recorded = verdicts(await project.json("run"));
    const calls = project.model.requests.length;

    for (const concurrency of [1, 8]) {
      rmSync(project.path(".ratchet"), { recursive: true });
      project.configure({ recording: { file: "calls.jsonl", mode: "replay" }, concurrency });
      const replayed = await project.json("run");
      expect(verdicts(replayed)).toEqual(recorded);
      expect(replayed.replay).toBe(true);
    }
    for (const args of [
      ["show", "v2"],
      ["show", "p2"],
      ["versions"],
      ["status"],
      ["cycles"],
      ["eval", "v1", "--split", "train"],
    ]) {
      expect((await project.run(...args)).stdout).toContain("replay");
    }
    const { code, stderr } = await project.run("eval", "--no-cache");
    expect([code, stderr]).toEqual([1, expect.stringContaining("record")]);
    expect(project.model.requests).toHaveLength(calls);
  },
);
