// Reads a support message on stdin and prints the queue that should handle it.
import { readFileSync } from "node:fs";

const baseUrl = process.env.OPENAI_BASE_URL ?? "https://api.openai.com/v1";
const model = process.env.OPENAI_MODEL ?? "gpt-4.1-mini";

const read = (file) => readFileSync(new URL(file, import.meta.url), "utf8").trim();

// node:http rather than fetch, which takes longer to load than the rest of this script takes to run.
async function complete(messages) {
  const url = new URL(`${baseUrl.replace(/\/$/, "")}/chat/completions`);
  const { request } = await import(url.protocol === "https:" ? "node:https" : "node:http");
  const headers = {
    "content-type": "application/json",
    authorization: `Bearer ${process.env.OPENAI_API_KEY ?? ""}`,
  };
  const response = await new Promise((resolve, reject) => {
    request(url, { method: "POST", headers }, resolve)
      .on("error", reject)
      .end(JSON.stringify({ model, messages, temperature: 0, max_tokens: 16 }));
  });
  let body = "";
  for await (const chunk of response.setEncoding("utf8")) body += chunk;
  if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}: ${body}`);
  return JSON.parse(body).choices[0].message.content ?? "";
}

// The longest queue name in the reply, ignoring case and punctuation; failing that, the reply itself.
function toQueue(reply, names) {
  const words = (text) =>
    ` ${text
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, " ")
      .trim()} `;
  const found = names.filter((name) => words(reply).includes(words(name)));
  return found.sort((a, b) => b.length - a.length)[0] ?? reply.trim();
}

const queues = read("queues.txt").split("\n").filter(Boolean);
const names = queues.map((line) => line.split(":")[0].trim());
const prompt = read("prompt.md").replace("{{queues}}", queues.map((line) => `- ${line}`).join("\n"));

try {
  const reply = await complete([
    { role: "system", content: prompt },
    { role: "user", content: readFileSync(0, "utf8").trim() },
  ]);
  console.log(toQueue(reply, names));
} catch (error) {
  console.error(`The model call failed: ${error.message || error.code}`);
  process.exitCode = 1;
}
