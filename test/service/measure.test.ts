import { describe, expect, test } from "vitest";
import { ablateText } from "../../cli/text/ablate.ts";
import { evalText } from "../../cli/text/eval.ts";
import { sealedReportText } from "../../cli/text/report.ts";
import { evaluate } from "../../service/eval.ts";
import { ablate } from "../../service/measure/ablate.ts";
import { report } from "../../service/measure/report.ts";
import { serveApi } from "../support/api-client.ts";
import { csv, makeProject, tickets } from "../support/project.ts";
import { withPromoted } from "../support/promoted.ts";
import { HELPFUL, makeModelProject, routeByPrompt } from "../support/scripted-agent.ts";

/** Eight invoices, of which v1 gets none right, in each of the splits. */
const invoices = (...splits) =>
  csv(
    splits.flatMap((split, part) =>
      tickets(8, 8 * part).map(({ id }) => ({
        id,
        input: `ticket ${id}x asks about my invoice`,
        expected: "billing",
        split,
      })),
    ),
  );

/** Answers with what the last of its `.rule` files that is not empty says. */
const AGENT = 'answer=other; for file in *.rule; do [ -s "$file" ] && read -r answer < "$file"; done; echo "$answer"';
const RIGHT = "billing\n";

const ruleProject = (splits, config = {}) =>
  makeProject({
    config: { evals: { repeats: 1 }, ...config },
    files: { "agent/agent.sh": AGENT, "cases.csv": invoices(...splits) },
  });
const verdicts = ({ shares }) => shares.map(({ patch, verdict }) => `${patch} ${verdict}`);
const trialCount = (folder, where = "1") => folder.query(`select count(*) as n from trials where ${where}`)[0].n;

describe("ablate", () => {
  test("removes only one of two patches that cover for each other, and leaves the holdout alone", async () => {
    const folder = ruleProject(["train", "holdout"], { hooks: { onRollback: "echo $RATCHET_VERSION >> deployed" } });
    const rig = await withPromoted(folder, [{ "a.rule": RIGHT }, { "b.rule": RIGHT }]);
    const result = await rig.call(ablate, { margin: 0.4, remove: true });
    expect([result, ...result.later].map(verdicts)).toEqual([["p1 dead-weight", "p2 dead-weight"], ["p1 helps"]]);
    expect(result).toMatchObject({ removed: [{ patch: "p2", version: "v4" }], live: "v4", spend: { trials: 48 } });
    expect(ablateText(result)).toMatch(/p1 +helps +\+100\.0 points +\+\d+\.\d to \+100\.0 +8 train cases/);
    const state = await rig.state();
    expect(state.live).toMatchObject({ origin: "revert", reverts: ["p2"], tree: state.versions.get("v2").tree });
    expect(state.ablations.map(({ version }) => version)).toEqual(["v3", "v4"]);
    expect(folder.read("deployed")).toBe("v4\n");
    expect(trialCount(folder, "split != 'train'")).toBe(0);
  });

  test("stops at the budget, goes on without paying twice, and names what harms or cannot come out", async () => {
    const folder = ruleProject(["train"], { budget: { trials: 10 } });
    const rig = await withPromoted(folder, [{ "a.rule": RIGHT }, { "a.rule": "wrong\n" }]);
    await expect(rig.call(ablate)).rejects.toThrow(/budget\.trials was reached after 10 of 16 trials/);
    expect((await rig.state()).ablations).toEqual([]);
    const result = await rig.call(ablate, { remove: true });
    expect(verdicts(result)).toEqual(["p1 not-measured", "p2 harms"]);
    expect(result).toMatchObject({ removed: [], spend: { trials: 6 } });
    expect(ablateText(result)).toMatch(/cannot be taken out alone.*a\.rule[\s\S]*ratchet rollback --patch p2/);

    folder.configure({ evals: { repeats: 1 }, budget: { perDay: { trials: 18 } } });
    await expect(rig.call(ablate)).rejects.toThrow(/budget\.perDay\.trials was reached after 2 of 16/);
  });

  test("removes nothing from a version that is no longer live, nor during a cycle", async () => {
    const rig = await withPromoted(ruleProject(["train"]), [{ "notes.txt": "idle\n" }]);
    const progress = ({ trials }) => trials.done === 0 && rig.record({ type: "rolled-back", to: "v1" });
    const options = { margin: 0.9, limit: 2, remove: true };
    await expect(rig.call(ablate, options, { progress })).rejects.toThrow(/v1 went live.*p1 was not removed/);
    expect(ablateText(await rig.call(ablate))).toMatch(/v1 holds no promoted patch/);
    await expect(rig.call(ablate, { patches: ["p1"] })).rejects.toThrow(/p1 is not part of v1/);
    await rig.record({ type: "cycle-started", cycle: { id: "c2", request: { kind: "run" } } });
    await expect(rig.call(ablate, options)).rejects.toThrow(/c2 is running/);
  });
});

describe("report --sealed", () => {
  test("is on the record before its first trial, counts a resumed run as one look, and names earlier looks", async () => {
    const folder = ruleProject(["train", "sealed"], { budget: { trials: 10 } });
    const rig = await withPromoted(folder);
    await expect(rig.call(report, { sealed: true })).rejects.toThrow(/no gain to measure/);
    await expect(rig.call(report)).rejects.toThrow(/no sealed report yet.*-o FILE/);
    expect((await rig.state()).sealedOpenings).toEqual([]);

    await rig.promote({ "a.rule": RIGHT });
    let atFirstTrial: unknown;
    const progress = () => {
      atFirstTrial ??= [trialCount(folder), folder.query("select key from ledger where key like 'sealed:%'").length];
    };
    await expect(rig.call(report, { sealed: true }, { progress })).rejects.toThrow(/budget\.trials/);
    expect(atFirstTrial).toEqual([0, 1]);
    const first = await rig.call(report, { sealed: true });
    expect(first).toMatchObject({ earlierOpenings: [], spend: { trials: 6 }, cycleSpend: { usd: 1.25 } });
    expect(sealedReportText(first)).toMatch(/^v2 against v1: \+100\.0 points on 8 sealed cases \(95% interval \+\d/);
    expect((await rig.call(report)).comparison).toEqual(first.comparison);

    const look = await rig.call(evaluate, { split: "sealed", limit: 1 });
    expect(evalText(look)).toMatch(/opened once before:\n.*for v1 and v2/);
    expect((await rig.call(evaluate, { split: "sealed", limit: 1 })).cached).toBe(1);
    expect((await rig.state()).sealedOpenings.map(({ versions }) => `${versions}`)).toEqual(["v1,v2", "v2", "v2"]);
    expect(trialCount(folder, "split != 'sealed'")).toBe(0);
  });

  test("stays closed when no trial can run, and says how to get a sealed split", async () => {
    const folder = ruleProject(["sealed"], { harness: { env: ["NOT_SET_ANYWHERE"] } });
    const rig = await withPromoted(folder, [{ "a.rule": RIGHT }]);
    await expect(rig.call(report, { sealed: true })).rejects.toThrow(/NOT_SET_ANYWHERE/);
    expect((await rig.state()).sealedOpenings).toEqual([]);
    folder.write("cases.csv", csv(tickets(4, 100)));
    await expect(rig.call(report, { sealed: true })).rejects.toThrow(/no sealed cases.*`split` column/);
  });
});

test("eval --control shows the noise on new samples, and leaves no trace in the ledger", async () => {
  const seen = new Map();
  const agent = ({ messages: [, { content }] }) => {
    seen.set(content, (seen.get(content) ?? 0) + 1);
    return /k[012]x/.test(content) && seen.get(content) % 2 ? "other" : "billing";
  };
  const folder = await makeModelProject({ scripts: { agent }, files: { "cases.csv": invoices("holdout") } });
  const rig = await withPromoted(folder);
  const { revision } = await rig.state();
  const result = await rig.call(evaluate, { control: true });
  expect(result).toMatchObject({ trials: 16, cached: 0, control: { flipped: 3, cases: 8, gate: { passed: false } } });
  expect(evalText(result)).toMatch(/3 of 8 cases both passed and failed[\s\S]*luck alone.*\n.*would not have promoted/);
  expect((await rig.call(evaluate, { control: true, limit: 1 })).spend.trials).toBe(2);
  expect((await rig.call(evaluate, { control: true, limit: 1 })).spend.trials).toBe(2);
  expect((await rig.state()).revision).toBe(revision);
  await expect(rig.call(evaluate, { control: true, against: "v1" })).rejects.toThrow(/one of the two/);
  await expect(rig.call(evaluate, { against: "v1" })).rejects.toThrow(/compared with itself/);
});

describe("eval --model", () => {
  const judge = ({ messages }) => {
    const pass = JSON.parse(messages[1].content).output.includes("billing");
    return JSON.stringify({ reason: "so it is", pass, score: Number(pass) });
  };
  const price = { input: 1, output: 1 };
  const modelsAsked = (folder, role) => [...new Set(folder.requestsOf(role).map(({ model }) => model))];

  test("shows whether the gain carries over, with the same judge, its own price and results of its own", async () => {
    const folder = await makeModelProject({
      scripts: { judge, agent: (body) => (body.model === "wise" ? "billing" : routeByPrompt(body)) },
      config: { model: { price }, budget: { usd: 1 }, evals: { grade: [{ type: "llm-rubric" }] } },
      files: { "cases.csv": invoices("train") },
    });
    const rig = await withPromoted(folder, [{ "prompt.txt": `${HELPFUL}\n` }]);
    const options = { against: "v1", limit: 3 };
    await expect(rig.call(evaluate, { model: "wise" })).rejects.toThrow(/wise has no known price.*--price/);
    const other = await rig.call(evaluate, { ...options, model: "wise", price: { input: 10, output: 10 } });
    expect([modelsAsked(folder, "agent"), modelsAsked(folder, "judge")]).toEqual([["wise"], ["scripted"]]);
    const own = await rig.call(evaluate, options);
    expect([own.against, other.against]).toMatchObject([{ gain: 1, cached: 0 }, { gain: 0 }]);
    expect(other.against.cost.after.usd / own.against.cost.after.usd).toBeCloseTo(10);
    expect(evalText(other)).toMatch(/^v2 with wise: [\s\S]*cannot tell the two apart/);
    expect((await rig.call(evaluate, { ...options, model: "scripted" })).against.cached).toBe(6);
  });

  test("takes a model that the config names with its own endpoint", async () => {
    const elsewhere = await makeModelProject();
    const also = [{ name: "far", baseUrl: elsewhere.model.baseUrl }, { name: "helper" }];
    const folder = await makeModelProject({
      config: { model: { name: "any", also } },
      files: { "cases.csv": invoices("train") },
    });
    await (await withPromoted(folder)).call(evaluate, { model: "far", limit: 1 });
    expect([modelsAsked(folder, "agent"), modelsAsked(elsewhere, "agent")]).toEqual([[], ["far"]]);
  });
});

test("the API runs each measurement as a job, and lists what was recorded", async () => {
  const folder = ruleProject(["train", "sealed"]);
  await withPromoted(folder, [{ "a.rule": RIGHT }]);
  const api = await serveApi(folder);
  const job = await api.finished(await api.ok("POST", "/api/ablate", { limit: 2 }));
  expect(job).toMatchObject({ kind: "ablate", result: { shares: [{ patch: "p1", verdict: "cannot-tell" }] } });
  expect(await api.ok("POST", "/api/report?wait=true", { sealed: true })).toMatchObject({ comparison: { gain: 1 } });
  expect((await api.ok("POST", "/api/eval?wait=true", { control: true, limit: 1 })).control.flipped).toBe(0);
  expect((await api.ok("POST", "/api/eval?wait=true", { against: "v1", limit: 1 })).against.gain).toBe(1);
  expect((await api.call("POST", "/api/ablate", { split: "sealed" })).status).toBe(400);
  expect(await api.get("/api/measures")).toMatchObject({
    ablations: [{ version: "v2" }],
    sealedReports: [{ against: "v1" }],
    sealedOpenings: [{ command: "report" }],
  });
});
