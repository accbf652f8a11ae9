// A harness that times its own model calls, one after another on one connection, and prints the times in milliseconds.
// Usage: node caller.mjs CALLS STREAMS
import { once } from "node:events";
import { request } from "node:http";

const [calls, streams] = process.argv.slice(2).map(Number);
const headers = { authorization: `Bearer ${process.env.OPENAI_API_KEY}`, "content-type": "application/json" };
const system = { role: "system", content: "Answer the customer's question in one line. ".repeat(90) };

/** When each piece of text arrived, and when the reply ended. */
async function call(content, stream = false) {
  const body = JSON.stringify({ model: "bench", stream, messages: [system, { role: "user", content }] });
  const since = performance.now();
  const sent = request(`${process.env.OPENAI_BASE_URL}/chat/completions`, { method: "POST", headers }).end(body);
  const [response] = await once(sent, "response");
  if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}`);
  const pieces = [];
  response.on("data", (bytes) => {
    const at = performance.now() - since;
    for (const _ of String(bytes).matchAll(/"content":/g)) pieces.push(at);
  });
  await once(response, "end");
  return { pieces, ms: performance.now() - since };
}

await call("first");
const times = { calls: [], streams: [] };
for (let n = 0; n < calls; n++) times.calls.push((await call(`question ${n}`)).ms);
for (let n = 0; n < streams; n++) times.streams.push((await call(`question ${n}`, true)).pieces);
console.log(JSON.stringify(times));
