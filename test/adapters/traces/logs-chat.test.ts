import { expect, test } from "vitest";
import { addMessage } from "../../../adapters/traces/logs/messages.ts";
import { createTranscript } from "../../../adapters/traces/logs/transcript.ts";
import {
  ANTHROPIC,
  assistant,
  BATCH,
  COMPLETION,
  call,
  calling,
  item,
  result,
  SAMPLES,
  text,
  user,
} from "../../support/log-samples.ts";
import { outline, readFiles, readOne } from "../../support/read-logs.ts";

function read(...messages: unknown[]) {
  const transcript = createTranscript();
  for (const message of messages) addMessage(transcript, message);
  return outline(transcript.steps);
}

test("results find their calls out of order, under reused ids and without ids", () => {
  expect(
    read(
      calling(call("a", "one"), call("b", "two")),
      result("b", "2"),
      result("a", "1"),
      calling(call("a", "unanswered")),
      calling(call("a", "three"), call("a", "four")),
      result("a", "3"),
      result("a", { text: "4", unit: "m" }),
      assistant(null, { function_call: { name: "five", arguments: "{}" } }),
      { role: "function", name: "five", content: "5" },
      result("gone", "6"),
    ).filter((line) => line !== "assistant:"),
  ).toEqual([
    "tool: one {} -> 1",
    "tool: two {} -> 2",
    "tool: unanswered {}",
    "tool: three {} -> 3",
    'tool: four {} -> {"text":"4","unit":"m"}',
    "tool: five {} -> 5",
    "system: [tool] 6",
  ]);
});

test("media become markers, and what a harness wraps in its tags is not the user's", () => {
  expect(
    read(
      { role: "developer", content: [text("Be brief.")] },
      user([
        text("<system-reminder>Mind.</system-reminder>\nWhat is <b>this</b>?"),
        { type: "image_url", image_url: { url: "data:" } },
      ]),
      assistant(null, { refusal: "No." }),
    ),
  ).toEqual([
    "system: Be brief.",
    "system: <system-reminder>Mind.</system-reminder>",
    "user: What is <b>this</b>?\n[image]",
    "assistant: No.",
  ]);
});

test("the items of one Responses API reply make one step", () => {
  const trace = readOne({
    request: { instructions: "Search.", input: "News?", conversation: { id: "conv" } },
    response: {
      object: "response",
      usage: { input_tokens: 8, output_tokens: 5, output_tokens_details: { reasoning_tokens: 3 } },
      output: [
        { type: "reasoning", summary: [{ type: "summary_text", text: "Look." }] },
        { type: "web_search_call", id: "w", status: "failed", action: { query: "news" } },
        item("assistant", "None."),
        { type: "function_call", call_id: "a", name: "log", arguments: "{}" },
      ],
    },
  });
  expect(outline(trace.steps)).toEqual([
    "system: Search.",
    "user: News?",
    "assistant: None.",
    'tool: web_search {"query":"news"} ->  (failed)',
    "tool: log {}",
  ]);
  expect(trace.steps[2]).toMatchObject({ reasoning: "Look.", usage: { inputTokens: 8, reasoningTokens: 3 } });
  expect(trace.conversation).toBe("conv");
});

const request = { messages: [user("Hi.")] };
test.each([
  ["a pair", [{ request, response: COMPLETION }]],
  [
    "a pair of bodies as text",
    [{ request: { body: JSON.stringify(request) }, response: { body: JSON.stringify(COMPLETION) } }],
  ],
  ["a stored completion", [{ ...COMPLETION, input_messages: request.messages }]],
  ["a batch's two lines", BATCH.toReversed()],
])("%s gives the request, the reply and its usage", (_, records) => {
  expect(readOne(...records)).toMatchObject({
    at: Date.UTC(2026, 0, 1, 0, 0, 1),
    model: "gpt",
    steps: [
      { kind: "user", text: "Hi." },
      { kind: "assistant", text: "Hel", finishReason: "length", usage: { inputTokens: 9, cachedTokens: 4 } },
    ],
  });
});

test("a failed request ends in an error step", () => {
  expect(outline(readOne({ request, response: { error: { message: "Overloaded" } } }).steps)).toEqual([
    "user: Hi.",
    "error: Overloaded",
  ]);
  const expired = readOne({ custom_id: "x", params: request }, { custom_id: "x", result: { type: "expired" } });
  expect(outline(expired.steps)).toEqual(["user: Hi.", "error: The request was expired."]);
});

test("an Anthropic exchange has thinking, server tools, flags, and the cache in its input", () => {
  const { steps } = readOne(ANTHROPIC);
  expect(outline(steps).map((line) => line.replace(/ -> \{.*\}/, ""))).toEqual([
    "system: Be brief.",
    "user: Weather?",
    "assistant:",
    "tool: sky {} -> Down. (failed)",
    "assistant: No idea.",
    "tool: web_search {} (failed)",
  ]);
  expect(steps[4]).toMatchObject({
    reasoning: "Search.",
    finishReason: "stop",
    usage: { inputTokens: 111, cachedTokens: 10, cacheWriteTokens: 100 },
  });
});

test("the fields that people add become feedback and labels", () => {
  const trace = readOne({
    id: 12,
    messages: [user("Hi."), assistant("Go away.", { rating: -1 })],
    temperature: 1,
    score: 0.2,
    feedback: { value: "down", comment: "Rude." },
    scores: [{ name: "tone", value: 0 }],
    metadata: { csat: "2", refunded: true, user_id: 5, plan: "C", session_id: "s", "ratchet.version": "v3" },
  });
  expect(trace).toMatchObject({ id: "12", conversation: "s", version: "v3" });
  expect(trace.feedback).toEqual([
    { name: "score", value: 0.2 },
    { name: "feedback", value: "down", comment: "Rude." },
    { name: "tone", value: 0 },
    { name: "metadata.csat", value: "2" },
    { name: "metadata.refunded", value: true },
    { name: "rating", value: -1 },
  ]);
});

test("a record with nothing to read is skipped with the reason", () => {
  expect(() => readOne({ messages: [] })).toThrow("its list of messages is empty");
  expect(() => readOne({ messages: [{ text: "Hi." }] })).toThrow("none of its messages has a `role`");
});

test("each format keeps its own records, whichever came before them in the file", () => {
  for (const [before, first] of Object.entries(SAMPLES)) {
    for (const [format, second] of Object.entries(SAMPLES)) {
      if (before === format) continue;
      const formats = readFiles({ "mixed.jsonl": [...first, ...second] }).map((trace) => trace.format);
      expect(formats.sort()).toEqual([before, format].sort());
    }
  }
});

test("calls are kept under a role in any spelling, and as JSON text", () => {
  const { tool_calls } = calling(call("a", "one"));
  for (const reply of [
    { role: "Assistant ", tool_calls },
    { role: "bot", tool_calls },
    { type: "ai", tool_calls },
    { role: "assistant", tool_calls: JSON.stringify(tool_calls) },
    { role: "assistant", toolCalls: tool_calls },
  ]) {
    const steps = read({ role: "User", content: "Hi." }, reply, { ...result("a", "1"), role: "TOOL" });
    expect(steps).toEqual(["user: Hi.", "assistant:", "tool: one {} -> 1"]);
  }
});
