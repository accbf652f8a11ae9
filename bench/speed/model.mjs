import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const USAGE = { prompt_tokens: 1000, completion_tokens: 20, total_tokens: 1020 };

export function sendReply(response, content) {
  const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }];
  response.setHeader("content-type", "application/json").end(JSON.stringify({ choices, usage: USAGE }));
}

/** Lends a model on loopback, as the config's `model` block. `answer` gets each chat request and its response. */
export async function withModel(answer, use) {
  const server = createServer((request, response) => {
    if (request.method !== "POST") return response.end(JSON.stringify({ data: [{ id: "bench" }] }));
    json(request)
      .then((body) => answer(body, response))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  try {
    return await use({ name: "bench", baseUrl, apiKeyEnv: "BENCH_API_KEY", price: { input: 1, output: 2 } });
  } finally {
    server.close().closeAllConnections();
  }
}

/** With a real key, the gateway also has to look for it in every reply. */
export const KEY_FILE = { ".env": `BENCH_API_KEY=${"k".repeat(40)}\n` };
