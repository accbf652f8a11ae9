// Reads a word problem on stdin and prints its answer. The model sets up the sum, and the code works it out.
import { readFileSync } from "node:fs";

const prompt = readFileSync(new URL("prompt.md", import.meta.url), "utf8").trim();
const messages = [
  { role: "system", content: prompt },
  { role: "user", content: readFileSync(0, "utf8").trim() },
];

const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
  method: "POST",
  headers: { "content-type": "application/json", authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
  body: JSON.stringify({ model: "solver", messages, temperature: 0, max_tokens: 16 }),
});
if (!response.ok) throw new Error(`HTTP ${response.status}: ${await response.text()}`);
const reply = (await response.json()).choices[0].message.content ?? "";

// The longest run of digits and operators in the reply.
const [expression] = (reply.match(/[\d(][\d .+\-*/()]*/g) ?? []).sort((a, b) => b.length - a.length);
try {
  console.log(new Function(`return ${expression}`)() ?? reply.trim());
} catch {
  console.log(reply.trim());
}
