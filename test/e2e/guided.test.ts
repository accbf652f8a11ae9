import { expect, test } from "vitest";
import { csv, QUEUES, tickets } from "../support/project.ts";
import { makeModelProject } from "../support/scripted-agent.ts";

const AGENT = `import http.client, json, os, sys
messages = [
    {"role": "system", "content": open("prompt.txt").read()},
    {"role": "user", "content": sys.stdin.read().strip()},
]
server = http.client.HTTPConnection(os.environ["OPENAI_BASE_URL"].split("/")[2])
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
server.request("POST", "/v1/chat/completions", json.dumps({"model": "any", "messages": messages}), headers)
print(json.load(server.getresponse())["choices"][0]["message"]["content"])
`;

/** This model knows parcels, and any other topic only from an earlier turn. */
function imitate({ messages }) {
  const topic = /my (\w+)/.exec(messages.at(-1).content)[1];
  const shown = messages.slice(0, -1).findIndex(({ role, content }) => role === "user" && content.includes(topic));
  return shown > 0 ? messages[shown + 1].content : "shipping";
}

test("a small model gives words, Ratchet makes the edits, and nothing held out is shown", async () => {
  const rows = tickets(40).map((row, index) =>
    index < 24 ? { ...row, split: "train" } : { ...row, input: `UNSEEN ${row.input}`, split: "holdout" },
  );
  const examples = Object.entries(QUEUES).map(([topic, queue]) => [queue, `Help with a ${topic}, please`]);
  const project = await makeModelProject({
    replies: [
      JSON.stringify(Object.fromEntries(examples)),
      JSON.stringify({ problem: "It rambles.", text: "Name the queue." }),
      JSON.stringify({ title: "A title alone", edits: [] }),
    ],
    scripts: { agent: imitate },
    config: {
      harness: { command: "python3 -S agent.py", editable: ["agent.py"] },
      proposer: { patches: 3, contextTokens: 6000 },
    },
    files: {
      "agent/agent.py": AGENT,
      "agent/prompt.txt": `Route tickets to: ${Object.values(QUEUES).join(", ")}.\n`,
      "cases.csv": csv(rows),
    },
  });
  const [cycle] = (await project.json("run")).cycles;
  expect(cycle.patches).toMatchObject([
    { title: "Show 4 examples as earlier turns", status: "promoted" },
    { title: "After each input, say: Name the queue.", status: "rejected" },
  ]);
  expect((await project.json("show", "p1")).diff).toContain(
    '+    {"role": "user", "content": "Help with a refund, please"},\n+    {"role": "assistant", "content": "returns"},',
  );

  // The prompt may not be edited, so the third is asked for whole. A title alone is sent back, and then it declines.
  const asked = project.requestsOf("proposer").map(({ messages }) => messages.at(-1).content);
  expect(asked).toEqual([
    expect.stringMatching(/"rightAnswer".*Write one input for each of/s),
    expect.stringContaining("Write a reminder"),
    expect.stringContaining("http.client"),
    expect.stringContaining("has a title and no edits"),
  ]);
  expect(project.requestsOf("proposer")[2].response_format.json_schema.schema.properties.edits.minItems).toBe(1);
  expect(JSON.stringify(project.requestsOf("miner", "proposer"))).not.toContain("UNSEEN");
});
