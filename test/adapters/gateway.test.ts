import { expect, test } from "vitest";
import { providerUpstream } from "../../adapters/gateway/provider.ts";
import { MAX_BODY_BYTES } from "../../adapters/gateway/server.ts";
import { latch, question, REAL_KEY, startRig } from "../support/gateway-rig.ts";

test("a call goes to the pinned model with the real key, and is recorded", async () => {
  const { provider, open } = await startRig(() => "héllo");
  const { pass, ask, client } = open();
  expect(await ask()).toBe("héllo");
  expect((await client.models.list()).data.map(({ id }) => id)).toEqual(["pinned"]);
  expect(provider.requests).toMatchObject([
    { body: { model: "pinned" }, headers: { authorization: `Bearer ${REAL_KEY}` } },
  ]);
  const record = await pass.close();
  expect(record.calls).toMatchObject([
    { messages: [{ role: "user", content: "hello" }], reply: { content: "héllo" }, finishReason: "stop" },
  ]);
  expect(record).toMatchObject({ usage: { inputTokens: 9, outputTokens: 2, usd: 38e-6 }, waitingMs: 0 });
  expect(record.fault).toBeUndefined();
});

test("a token is good only until its pass is closed", async () => {
  const { provider, open } = await startRig(() => "hi");
  const [closed, other] = [open(), open()];
  await closed.pass.close();
  await expect(closed.ask()).rejects.toMatchObject({ status: 401 });
  expect(provider.requests).toEqual([]);
  expect(await other.ask()).toBe("hi");
});

test("the route works without /v1, and another route says what is served", async () => {
  const { post, client } = (await startRig(() => "hi")).open();
  expect((await post(JSON.stringify(question()), "/chat/completions")).status).toBe(200);
  await expect(client.moderations.create({ input: "x" })).rejects.toThrow(
    /does not serve POST \/v1\/moderations.*chat\/completions/,
  );
});

test("a malformed or oversized request is turned away and traced, with no fault", async () => {
  const { provider, open } = await startRig(() => "hi");
  const { pass, post } = open();
  for (const body of ["{", "null", '{"messages":[]}', JSON.stringify({ ...question(), n: "9" })]) await post(body);
  expect(await (await post(" ".repeat(MAX_BODY_BYTES + 1))).text()).toContain("32 MiB");
  const { calls, fault } = await pass.close();
  expect(calls.map(({ error }) => error?.status)).toEqual([400, 400, 400, 400, 413]);
  expect([fault, provider.requests]).toEqual([undefined, []]);
});

test("a stream reaches the client before the provider has finished it", async () => {
  const rest = latch();
  const { client } = (await startRig(() => ({ content: "a reply in pieces", pause: rest.opened }))).open();
  let text = "";
  for await (const chunk of await client.chat.completions.create({ ...question(), stream: true })) {
    text += chunk.choices[0]?.delta.content ?? "";
    rest.open();
  }
  expect(text).toBe("a reply in pieces");
});

test("streamed calls share one connection to the provider", async () => {
  const { open, provider } = await startRig(() => "a reply in several pieces");
  const { askStreamed } = open();
  for (const question of ["a", "b", "c"]) await askStreamed(question);
  expect(provider.requests.map(({ port }) => port)).toEqual(Array(3).fill(provider.requests[0]?.port ?? "a port"));
});

test.each([true, false])("a stream is metered, and shows its usage only if asked (%s)", async (include_usage) => {
  const { pass, client } = (await startRig(() => "12345678")).open();
  const stream = await client.chat.completions.create({
    ...question(),
    stream: true,
    stream_options: { include_usage },
  });
  let usageChunks = 0;
  for await (const chunk of stream) if (chunk.choices.length === 0) usageChunks++;
  expect(usageChunks).toBe(include_usage ? 1 : 0);
  expect((await pass.close()).usage).toMatchObject({ inputTokens: 9, outputTokens: 2 });
});

test("tool calls are put together from a stream's deltas", async () => {
  const toolCalls = [
    { id: "a", name: "search", arguments: '{"query":"a long enough query"}' },
    { id: "b", name: "clock", arguments: "{}" },
  ];
  const { pass, client } = (await startRig(() => ({ toolCalls }))).open();
  await client.chat.completions
    .stream({ ...question(), tools: [{ type: "function", function: { name: "search" } }] })
    .done();
  expect((await pass.close()).calls).toMatchObject([
    { tools: ["search"], reply: { toolCalls }, finishReason: "tool_calls" },
  ]);
});

test("the real key reaches neither the caller nor the trace, even when the provider echoes it", async () => {
  const { provider, open } = await startRig((_, index) =>
    index === 0
      ? { content: `you sent ${REAL_KEY}`, headers: { "openai-organization": "acme", "x-request-id": REAL_KEY } }
      : { status: 400, message: `bad ${REAL_KEY}, or sk-real-********cdef` },
  );
  const seen: unknown[] = [];
  const wrongKey = providerUpstream({ baseUrl: provider.baseUrl, apiKey: "cdef" });
  for (const { pass, post } of [open(), open(), open({ upstream: wrongKey })]) {
    const response = await post(JSON.stringify(question()));
    seen.push([...response.headers], await response.text(), await pass.close());
  }
  expect(JSON.stringify(seen)).toContain("Incorrect API key provided: [redacted]");
  expect(JSON.stringify(seen)).not.toMatch(/cdef|acme/);
});

test("a runaway loop is cut off at maxCalls", async () => {
  const { provider, open } = await startRig(() => "again");
  const { pass, ask } = open({ maxCalls: 2 });
  await Promise.all([ask(), ask()]);
  expect(pass.signal.aborted).toBe(false);
  await expect(ask()).rejects.toThrow(/limit of 2 model calls/);
  expect(pass.signal.aborted).toBe(true);
  expect((await pass.close()).fault?.kind).toBe("call-limit");
  expect(provider.requests).toHaveLength(2);
});
