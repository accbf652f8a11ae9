import { describe, expect, test } from "vitest";
import { takeSnapshot } from "../../activities/snapshot.ts";
import { certificateText } from "../../cli/text/certificate.ts";
import { versionsText } from "../../cli/text/lists.ts";
import { statusText } from "../../cli/text/status.ts";
import { noticeOf } from "../../core/notices.ts";
import { bodyOf } from "../../core/pr/body.ts";
import { commitMessage } from "../../core/pr/messages.ts";
import { recordSection, tellable } from "../../core/proposing/record.ts";
import { listPatches, listVersions, status } from "../../service/inspect.ts";
import { whyOutdated } from "../../service/outdated.ts";
import { approve } from "../../service/review.ts";
import { Certificate } from "../../service/schemas/records.ts";
import { verify } from "../../service/verify.ts";
import { gateRig, suiteOf } from "../support/gate-rig.ts";

const model = { name: "local", baseUrl: "http://127.0.0.1:9/v1" };
const problemsOf = async ({ project }) => (await verify(project)).problems;
const asDocumented = (certificate) => expect(Certificate.parse(certificate)).toEqual(certificate);

describe("guardrails", () => {
  test("small steps cannot add up past a limit, and a stack is held to a limit that came later", async () => {
    const rig = await gateRig({
      config: { model, gate: { guardrails: { cost: "+25%" } } },
      cases: suiteOf(8, 8),
      play: (has, i) => ({
        score: (has("a") && i < 2) || (has("b") && i >= 6),
        tokens: 100 + 15 * has("a") + 15 * has("b"),
      }),
    });
    expect((await rig.submit("a")).patches).toMatchObject([{ status: "staged" }]);
    expect((await rig.submit("b")).patches).toMatchObject([
      {
        stage: "guardrail",
        reason:
          "It costs 30% more than the live version, 100 tokens → 130 tokens a case on 8 train cases, and gate.guardrails.cost allows +25%. That is together with the staged p1.",
      },
    ]);

    rig.configure({ gate: { guardrails: { cost: "+10%" } } });
    expect(await rig.gateNow()).toMatchObject({
      outcome: "no-improvement",
      reason: expect.stringMatching(/^A guardrail vetoed the stack. It costs 15% more/),
      patches: [{ id: "p1", status: "rejected", stage: "guardrail" }],
      certificate: null,
    });
    expect((await rig.submit("a")).patches).toMatchObject([{ stage: "check" }]);
    rig.configure({ gate: { guardrails: { cost: "+20%" } } });
    expect((await rig.submit("a")).patches).toMatchObject([{ status: "staged" }]);
  });

  test("invariant 1: a veto on the holdout is on the certificate, and no proposer learns of it", async () => {
    const isRare = (i) => i >= 35;
    const rig = await gateRig({
      cases: suiteOf(8, 30, (i) => ({ tags: isRare(i) ? "estonian" : "" })),
      play: (has, i) => ({ score: has("a") !== isRare(i) }),
    });
    const { certificate, patches, outcome } = await rig.submit("a");
    const veto =
      'It does worse than the live version on 3 holdout cases tagged "estonian": 100.0% → 0.0% (95% intervals 44–100% and 0–56%).';
    expect([outcome, patches]).toMatchObject(["no-improvement", [{ stage: "guardrail", reason: veto }]]);
    expect(certificate).toMatchObject({ passed: false, certified: false, veto, guardrails: [{ kind: "slices" }] });
    expect(certificateText(certificate)).toMatch(/^1, vetoed.*estonian/s);
    asDocumented(certificate);

    const state = await rig.state();
    expect([state.live.name, state.stack]).toEqual(["v1", []]);
    const told = tellable(state.patches.values()).map((patch) => ({ patch, diff: "" }));
    expect(recordSection(told, state, [], 10_000)).not.toMatch(/estonian|holdout|guardrail/);

    expect(await problemsOf(rig)).toEqual([]);
    rig.folder.query("update trials set score = 1 where repeat >= 200000000");
    expect(await problemsOf(rig)).toContain("The stored trials do not give the guardrails of certificate 1.");
  });
});

test("objective: cost promotes what is cheaper and as good, though every case passes already", async () => {
  const rig = await gateRig({
    config: { model, gate: { objective: "cost" } },
    cases: suiteOf(10, 20),
    play: (has, i) => ({ score: !(has("lossy") && i % 2), tokens: has("lean") || has("lossy") ? 60 : 100 }),
  });
  expect((await rig.submit("inert")).patches[0].reason).toMatch(/^It is not clearly cheaper/);
  expect((await rig.submit("lossy")).patches[0].reason).toMatch(/^It is cheaper but does worse/);
  const obstacle = /takes 58 independent holdout cases or more, and there are 20. .*gate.margin to 14% or more/;
  const said = [];
  await takeSnapshot(rig.project, (line) => said.push(line));
  expect(said.join()).toMatch(obstacle);
  const short = await rig.submit("lean");
  expect(short).toMatchObject({ outcome: "inconclusive", reason: expect.stringMatching(obstacle), certificate: null });

  rig.configure({ gate: { objective: "cost", margin: "14%" } });
  const { outcome, certificate } = await rig.run();
  expect([outcome, certificate]).toMatchObject([
    "promoted",
    { objective: "cost", certified: true, alpha: 0.1, cost: { measure: "tokens", before: 100, after: 60 } },
  ]);
  expect(certificate.summary).toMatch(/^100 tokens → 60 tokens a case \(−40.0%\).*loses under 14 points/);
  asDocumented(certificate);
  expect(await problemsOf(rig)).toEqual([]);
  rig.folder.query("update trials set input_tokens = 50 where input_tokens = 60");
  expect(await problemsOf(rig)).toContain("The stored trials do not give the costs of certificate 1.");

  rig.configure({ model: undefined });
  await expect(rig.run()).rejects.toThrow(/gate.objective is cost.*no model/);
});

test("no-regression spends no α, and its version is not certified anywhere", async () => {
  const rig = await gateRig({
    config: { gate: { policy: "no-regression" }, promotion: "approval" },
    cases: suiteOf(4, 4),
    play: (has, i) => ({ score: i === 7 ? !has("b") : (has("a") && i === 0) || (has("b") && i === 1) }),
  });
  const { outcome, certificate } = await rig.submit("a");
  expect([outcome, certificate]).toMatchObject([
    "awaiting-approval",
    {
      policy: "no-regression",
      passed: true,
      certified: false,
      alpha: 0,
      repeats: 2,
      train: { after: { score: 0.25 } },
    },
  ]);
  asDocumented(certificate);
  await approve(rig.project, "p1");
  const state = await rig.state();
  expect(state.errorBudget).toMatchObject({ left: 0.3, spent: 0 });

  const version = state.versions.get("v2");
  const step = { version, patch: state.patches.get("p1") };
  const subject = { state, base: "main", commits: [{ step, paths: [] }], differing: [], censor: (text) => text };
  const texts = [
    certificateText(certificate),
    statusText(await status(rig.project)),
    noticeOf({ type: "version-made", version }, state).text,
    noticeOf({ type: "approval-wanted", cycle: "c1", test: 1 }, state).text,
    bodyOf(subject),
    commitMessage(subject, step, "push"),
  ];
  for (const text of texts) expect(text).toMatch(/not certified/);
  expect(texts.join()).not.toMatch(/Infinity|NaN|(?<!not )certified/);
  expect(versionsText(await listVersions(rig.project))).toContain("no (no-regression)");

  expect(await rig.submit("b")).toMatchObject({
    outcome: "inconclusive",
    reason: "p2 is staged, but the score dropped on the holdout.",
  });
  expect(await problemsOf(rig)).toEqual([]);
  rig.folder.query("update trials set score = 1 where case_id = 'k3' and repeat = 1000100");
  rig.folder.query("update trials set score = 0.5 where case_id = 'k0' and repeat = 1000100 and score = 1");
  expect(await problemsOf(rig)).toContain("The stored trials do not give the differences of certificate 1.");
});

describe("stale results", () => {
  const other = { evals: { grade: [{ type: "contains" }] } };
  const fitsTrain = { cases: suiteOf(6, 6), play: (has, i) => ({ score: has("a") && i < 6 }) };

  test("a screen or a test that was cut off goes on only under the same settings", async () => {
    const rig = await gateRig(fitsTrain);
    await rig.submit("a", "screen");
    rig.configure(other);
    await rig.gateNow();
    const { context } = await takeSnapshot(rig.project);
    const counts = () => rig.folder.query(`select count(*) as n from trials where context = '${context}'`)[0].n;
    expect(counts()).toBe(0);
    const again = await rig.run();
    expect([again.certificate.number, again.trials]).toEqual([1, counts()]);

    await rig.gateNow("gate");
    expect(await rig.gateNow()).toMatchObject({ certificate: { number: 2 }, trials: 0 });
    await rig.gateNow("gate");
    rig.configure({ ...other, harness: { timeout: "1m" } });
    expect(await rig.gateNow()).toMatchObject({ certificate: { number: 4 }, trials: 12 });
    expect(await problemsOf(rig)).toEqual([]);
  });

  test("a stack's failures, its screen and its being turned down do not outlive the grader; the α spent does", async () => {
    const rig = await gateRig(fitsTrain);
    const first = await rig.submit("a");
    await rig.gateNow();
    expect(await rig.run()).toMatchObject({ rehearsal: null, trials: 0, suite: first.suite });
    const before = await rig.state();
    expect(before.stackAge.failedTests).toBe(2);

    rig.configure(other);
    const later = await rig.run();
    expect([later.outcome, later.rehearsal.before.cases, later.suite === first.suite]).toEqual([
      "inconclusive",
      6,
      false,
    ]);
    expect(later.trials).toBeGreaterThanOrEqual(12);
    const after = await rig.state();
    expect(after.stackAge.failedTests).toBeLessThan(2);
    expect(after.errorBudget.spent).toBeGreaterThanOrEqual(before.errorBudget.spent);
    expect((await listPatches(rig.project))[0]).toMatchObject({
      status: "staged",
      reason: expect.stringMatching(/That was before the model, the grader/),
    });

    rig.configure({ model, gate: { objective: "cost" } });
    expect((await rig.run()).patches).toMatchObject([{ id: "p1", stage: "screen" }]);
  });

  test("a waiting approval lapses with whatever its test rested on, and with nothing else", async () => {
    const rig = await gateRig({
      config: { model, promotion: "approval" },
      cases: suiteOf(6, 6),
      play: (has) => ({ score: has("a") }),
    });
    await rig.submit("a");
    const state = await rig.state();
    async function why(config, cases = suiteOf(6, 6)) {
      rig.configure(config);
      rig.folder.write("cases.csv", cases);
      return (await whyOutdated(rig.project, state, state.tests[0]))?.replace(" since it was tested", "");
    }
    expect(await why({ concurrency: 2, budget: { trials: 9 } }, suiteOf(6, 9))).toBeUndefined();
    expect(await why({ model: { ...model, name: "newer" } })).toBe("model.name has changed");
    expect(await why({ model: { ...model, baseUrl: "http://127.0.0.1:9/v2" } })).toBe("model has changed");
    expect(await why(other)).toBe("evals.grade has changed");
    expect(await why({ harness: { timeout: "1s" } })).toBe("harness.timeout has changed");
    expect(await why({}, suiteOf(6, 6).replace("n7x,yes", "n7x,no"))).toBe("1 case has been changed or removed");
    const guarded = suiteOf(6, 7, (i) => ({ must_pass: i === 12 }));
    expect(await why({}, guarded)).toBe("a must_pass case has been added");
    expect(await why({ gate: { guardrails: { latency: "+50%" } } })).toBe("gate.guardrails has changed");
    await expect(approve(rig.project, "p1")).rejects.toThrow(/gone stale: gate.guardrails/);
  });

  test("dollars at another price are other trials, and tags that the harness cannot see are not", async () => {
    const rig = await gateRig(fitsTrain);
    const priced = (input, gate) => {
      rig.configure({ model: { ...model, price: { input, output: 1 } }, gate });
      return takeSnapshot(rig.project);
    };
    const cost = { objective: "cost" };
    expect((await priced(1, cost)).context).not.toBe((await priced(2, cost)).context);
    const plain = await priced(1, {});
    rig.folder.write(
      "cases.csv",
      suiteOf(6, 6, () => ({ __tags: "vip" })),
    );
    const tagged = await priced(2, {});
    const keysOf = ({ context, cases }) => [context, cases.map(({ hash }) => hash)];
    expect([keysOf(tagged), tagged.cases[0].tags, tagged.suite === plain.suite]).toEqual([
      keysOf(plain),
      ["vip"],
      false,
    ]);
  });

  test("past a total α of 0.5, status asks for fresh cases", async () => {
    const rig = await gateRig(fitsTrain);
    await rig.submit("a");
    const [first] = (await rig.state()).tests;
    const asks = [];
    for (const number of [2, 3, 4, 5, 6]) {
      await rig.project.store.ledger.decide(`${number}`, () => [{ type: "test-opened", test: { ...first, number } }]);
      asks.push(statusText(await status(rig.project)).includes("add fresh cases"));
    }
    expect(asks).toEqual([false, false, false, false, true]);
  });
});
