import { expect, test } from "vitest";
import { budgetOf, latch, MODEL, question, startRig } from "../support/gateway-rig.ts";

test("parallel calls cannot pass the budget", async () => {
  const answer = latch();
  const { provider, open } = await startRig(() => answer.opened.then(() => "ok"));
  const meter = budgetOf(0.004);
  const holders = Array.from({ length: 6 }, () => open({ meter }));
  let refused = 0;
  await Promise.all(holders.map(({ ask }) => ask().catch(() => ++refused === 4 && answer.open())));
  expect(provider.requests).toHaveLength(2);
  const records = await Promise.all(holders.map(({ pass }) => pass.close()));
  expect(records.filter(({ fault }) => fault?.kind === "budget")).toHaveLength(4);
  expect(holders.filter(({ pass }) => pass.signal.aborted)).toHaveLength(4);
});

test.each([
  [{}, 100],
  [{ max_tokens: 7 }, 7],
  [{ max_completion_tokens: 7 }, 7],
  [{ max_tokens: -1 }, 100],
])("under a dollar limit, %j goes out capped at %i tokens", async (own, cap) => {
  const { provider, open } = await startRig(() => "ok");
  await open({ meter: budgetOf(1) }).client.chat.completions.create({ ...question(), ...own });
  expect(provider.requests[0]?.body).toEqual({ ...question(), model: "pinned", max_tokens: cap });
});

test("with no limit and no price a call is uncapped, and still metered", async () => {
  const { provider, open } = await startRig(() => "ok");
  const meter = budgetOf();
  await open({ meter, model: { ...MODEL, price: undefined } }).ask();
  expect(provider.requests[0]?.body).not.toHaveProperty("max_tokens");
  expect(meter).toMatchObject({ reserved: [0], settled: [{ inputTokens: 9, outputTokens: 1, usd: 0 }] });
});

test("a reservation covers every choice, and an image by its allowance and not its bytes", async () => {
  const meter = budgetOf(100);
  const { pass, client } = (await startRig(() => "ok")).open({ meter });
  await client.chat.completions.create({ ...question(), n: 5 });
  for (const size of [10, 1_000_000]) {
    const image = { type: "image_url", image_url: { url: `data:image/png;base64,${"A".repeat(size)}` } } as const;
    await client.chat.completions.create({ model: "m", messages: [{ role: "user", content: [image] }] });
  }
  const [choices, small, large] = meter.reserved;
  expect(choices).toBeGreaterThan((5 * 100 * 10) / 1e6);
  expect(small).toBeGreaterThan((50_000 * 2) / 1e6);
  expect(large).toBe(small);
  expect((await pass.close()).calls[1]?.messages).toEqual([{ role: "user", content: "[image]" }]);
});

test.each([
  ["a reply without usage", { content: "ok", usage: false }],
  ["a cut stream", { cut: true }],
] as const)("%s is settled at what was reserved", async (_, reply) => {
  const meter = budgetOf(1);
  const { pass, askStreamed } = (await startRig(() => reply)).open({ meter });
  await askStreamed().catch(() => {});
  expect((await pass.close()).usage.usd).toBe(meter.reserved[0]);
  expect(meter.settled.map(({ usd }) => usd)).toEqual(meter.reserved);
});

test("a call that the provider turns down costs nothing", async () => {
  const meter = budgetOf(1);
  const { ask } = (await startRig(() => ({ status: 429, message: "slow down" }))).open({ meter });
  await ask().catch(() => {});
  expect(meter.settled.map(({ usd }) => usd)).toEqual([0, 0, 0]);
});

test("a meter that breaks is an infrastructure fault, and no call goes out", async () => {
  const { provider, open } = await startRig(() => "ok");
  const { pass, ask } = open({ meter: { limited: true, reserve: () => Promise.reject(new Error("disk full")) } });
  await expect(ask()).rejects.toThrow(/disk full/);
  expect((await pass.close()).fault?.kind).toBe("provider");
  expect(provider.requests).toEqual([]);
});

test("a provider that rejects a field which the gateway added is asked another way from then on", async () => {
  const { provider, open } = await startRig((body) => {
    if (body.stream_options) return { status: 422, message: "stream_options: extra inputs are not permitted" };
    if (body.max_tokens) return { status: 400, message: "'max_tokens' is not supported. Use 'max_completion_tokens'." };
    return "ok";
  });
  const { askStreamed } = open({ meter: budgetOf(1) });
  expect([await askStreamed(), await askStreamed()]).toEqual(["ok", "ok"]);
  expect(provider.requests.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, undefined, 100, 100]);
});
