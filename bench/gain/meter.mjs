// Stands between an optimiser and the models, and counts its calls.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { MODELS } from "./plan.mjs";

const readLines = (file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : []);

// fetch gives up after five minutes, which a long prompt on a CPU can take.
async function post(url, body) {
  const sent = request(`${url}/chat/completions`, { method: "POST", headers: { "content-type": "application/json" } });
  const [response] = await once(sent.end(JSON.stringify(body)), "response");
  return { status: response.statusCode, reply: JSON.parse(await text(response)) };
}

/**
 * A request at temperature 0 or with a seed is put to a model once, and answered from `replies.jsonl` after that. That
 * saves hours and lets a run resume; it counts as a call all the same.
 */
export function openModels(dir, urls) {
  const file = join(dir, "replies.jsonl");
  const lines = readLines(file).map((line) => JSON.parse(line));
  const replies = new Map(lines.map(({ key, reply }) => [key, reply]));
  return async (given) => {
    const role = given.model === MODELS.writer ? "writer" : "agent";
    const { messages, temperature, seed, stop, response_format } = given;
    const body = { model: MODELS[role], messages, temperature, seed, stop, response_format };
    body.max_tokens = given.max_tokens ?? given.max_completion_tokens;
    const key = createHash("sha256").update(JSON.stringify(body)).digest("hex");
    if (replies.has(key)) return { role, status: 200, reply: replies.get(key) };
    const { status, reply } = await post(urls[role], body);
    if (status === 200 && (temperature === 0 || seed !== undefined)) {
      replies.set(key, reply);
      appendFileSync(file, `${JSON.stringify({ key, reply })}\n`);
    }
    return { role, status, reply };
  };
}

/** An OpenAI endpoint over `ask`. It refuses calls past `limit`, and lays `override` over each request. */
export async function startMeter(ask, { limit = Number.POSITIVE_INFINITY, override = {}, log } = {}) {
  const calls = [];
  let admitted = 0;
  async function answer(incoming) {
    if (incoming.method === "GET") return { status: 200, reply: { data: Object.values(MODELS).map((id) => ({ id })) } };
    const body = { ...(await json(incoming)), ...override };
    if (++admitted > limit) return { status: 400, reply: { error: { message: `All ${limit} calls are spent.` } } };
    const { role, status, reply } = await ask(body);
    const call = { role, tokens: reply.usage?.total_tokens ?? 0, text: reply.choices?.[0].message.content };
    calls.push(call);
    if (log) appendFileSync(log, `${JSON.stringify({ ...call, messages: body.messages })}\n`);
    return { status, reply };
  }
  const server = createServer(async (incoming, response) => {
    const failed = (error) => ({ status: 502, reply: { error: { message: error.message } } });
    const { status, reply } = await answer(incoming).catch(failed);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    calls,
    close: () => server.close().closeAllConnections(),
  };
}

export function spendOf(calls) {
  const writing = calls.filter(({ role }) => role === "writer");
  const tokens = calls.reduce((total, call) => total + call.tokens, 0);
  return { calls: calls.length, writerCalls: writing.length, tokens };
}
