import { expect, onTestFinished, test } from "vitest";
import { openModels, spendOf, startMeter } from "../../bench/gain/meter.mjs";
import { MODELS } from "../../bench/gain/plan.mjs";
import { majority, paired } from "../../bench/gain/score.mjs";
import { folderWith } from "../support/folder-with.ts";
import { startScriptedModel } from "../support/scripted-model.ts";

test("a vote goes to the most common output, and costs all of its samples", () => {
  const vote = (...outputs) => majority(outputs.map((output) => ({ output, right: output === "a", tokens: 5 })));
  expect(vote("b", "a", "a")).toEqual({ right: true, tokens: 15 });
  expect(vote("b", "a", "c").right).toBe(false);
});

test("a gain is paired by case", () => {
  const trials = (text) => [...text].map((digit) => ({ right: digit === "1" }));
  const { gain, interval } = paired(trials("1110"), trials("1000"));
  expect([gain, ...interval]).toEqual([0.5, expect.closeTo(-0.066, 3), expect.closeTo(1.066, 3)]);
});

test("the meter counts a remembered reply as a call, and refuses calls past the budget", async () => {
  const model = await startScriptedModel(() => "yes");
  const meter = await startMeter(openModels(folderWith({}), { agent: model.baseUrl, writer: model.baseUrl }), {
    limit: 3,
  });
  onTestFinished(() => Promise.all([model.close(), meter.close()]));
  const statuses = [];
  for (const name of ["any", "any", MODELS.writer, "any"]) {
    const body = JSON.stringify({ model: name, messages: [{ role: "user", content: "Well?" }], temperature: 0 });
    statuses.push((await fetch(`${meter.url}/chat/completions`, { method: "POST", body })).status);
  }
  expect(statuses).toEqual([200, 200, 200, 400]);
  expect(spendOf(meter.calls)).toMatchObject({ calls: 3, writerCalls: 1 });
  expect(model.requests).toHaveLength(2);
});
