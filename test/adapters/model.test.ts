import { expect, test } from "vitest";
import { z } from "zod";
import { askStructured, type StructuredOptions } from "../../adapters/model/structured.ts";
import { latch, startRig } from "../support/gateway-rig.ts";
import type { Script, ScriptedReply } from "../support/scripted-model.ts";

const GOOD = '{"count":2}';

async function ask(script: Script, options: Partial<StructuredOptions<{ count: number }>> = {}) {
  const { gateway, provider, open } = await startRig(script);
  const result = await askStructured({
    baseUrl: gateway.baseUrl,
    token: open().pass.token,
    system: "Count.",
    user: "a b",
    schema: z.object({ count: z.int() }),
    name: "tally",
    maxTokens: 50,
    temperature: 0,
    seed: 1,
    review: ({ count }) => (count < 0 ? "A count is never negative." : undefined),
    ...options,
  });
  return { result, sent: provider.requests.map(({ body }) => body) };
}

test.each([
  GOOD,
  `Here {it} is:\n\`\`\`json\n${GOOD}\n\`\`\`\nDone.`,
  `Sure: ${GOOD} Bye`,
  `<think>{1}</think>${GOOD}`,
])("the value is read from %j in one strict call", async (reply) => {
  const { result, sent } = await ask(() => reply);
  expect(result).toEqual({ value: { count: 2 } });
  expect(sent).toMatchObject([{ response_format: { json_schema: { name: "tally", strict: true } }, max_tokens: 50 }]);
});

test.each<[ScriptedReply, RegExp]>([
  ["two", /not valid JSON/],
  ["", /empty/],
  ['{"count":"two"}', /count: .*expected number/],
  ['{"count":-1}', /never negative/],
  [{ content: '{"cou', finishReason: "length" }, /cut off at 50 tokens/],
])("%j is sent back with the complaint", async (bad, complaint) => {
  const { result, sent } = await ask((_, index) => (index === 0 ? bad : GOOD));
  expect(result).toEqual({ value: { count: 2 } });
  expect(sent[1]?.messages.at(-1)?.content).toMatch(complaint);
});

test("after two repairs the last complaint is the problem", async () => {
  const { result, sent } = await ask(() => '{"count":-1}');
  expect(result).toEqual({ problem: expect.stringContaining("never negative") });
  expect(sent).toHaveLength(3);
});

test("what a server does not take is dropped, without using up the repairs", async () => {
  const { result, sent } = await ask((body) => {
    const unwanted = ["max_tokens", "temperature", "seed", "response_format"].find((field) => field in body);
    if (unwanted) return { status: 400, message: `Unsupported parameter: '${unwanted}'` };
    return body.messages.length < 6 ? "no" : GOOD;
  });
  expect(result).toEqual({ value: { count: 2 } });
  expect(sent.at(-1)?.max_completion_tokens).toBe(50);
  expect(sent.at(-1)?.messages[0]?.content).toContain('"count":{"type":"integer"');
});

test("a schema that strict mode cannot express is sent without it", async () => {
  const { result, sent } = await ask(() => GOOD, { schema: z.object({ count: z.int(), note: z.string().optional() }) });
  expect(result).toEqual({ value: { count: 2 } });
  expect(sent[0]?.response_format?.json_schema?.strict).toBe(false);
});

test.each<[ScriptedReply, RegExp]>([
  [{ status: 400, message: "The context is too long" }, /context is too long/],
  [{ status: 403, message: "Not for you" }, /Not for you/],
  [{ content: "", finishReason: "content_filter" }, /refused/],
])("%j comes back as a problem at once", async (reply, problem) => {
  const { result, sent } = await ask(() => reply);
  expect(result).toEqual({ problem: expect.stringMatching(problem) });
  expect(sent).toHaveLength(1);
});

test("an abort throws its reason", async () => {
  const stop = new AbortController();
  const script = () => {
    stop.abort(new Error("cancelled"));
    return latch().opened.then(() => GOOD);
  };
  await expect(ask(script, { signal: stop.signal })).rejects.toThrow("cancelled");
});

test.each([
  ['{"items":[{"a":"x, \\"y"},{"a":"z"},{"a":"cut, o', [{ a: 'x, "y' }, { a: "z" }]],
  ['Sure: {"items":[{"a":"x"}],"more":{"b":1,"c', [{ a: "x" }]],
])("the whole items of %j will do, where a part is enough", async (content, items) => {
  const schema = z.object({ items: z.array(z.object({ a: z.string() })) });
  const cut = () => ({ content, finishReason: "length" });
  expect((await ask(cut, { schema, takesPart: true })).result).toEqual({ value: { items } });
  expect((await ask(cut, { schema })).result).toEqual({ problem: expect.stringContaining("cut off") });
});
