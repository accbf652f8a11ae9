import { KEY_FILE } from "./model.mjs";

const HARNESS = `curl -sf "$OPENAI_BASE_URL/chat/completions" -H "Authorization: Bearer $OPENAI_API_KEY" \\
  -d '{"model": "bench", "messages": [{"role": "user", "content": "Be brief: '"$1"'"}]}'
`;

/** Makes the harness's prompt begin with "Be careful". */
export const PATCH = `--- a/ask.sh\n+++ b/ask.sh\n@@ -1,2 +1,2 @@\n${HARNESS.replace(
  /^(.*)\n(.*)\n/,
  (_, first, second) => ` ${first}\n-${second}\n+${second.replace("Be brief", "Be careful")}\n`,
)}`;

/** A project whose harness is one call of curl in bubblewrap. A case's input ends with its number, and wants a "yes". */
export function askingFiles(model, sizes, more) {
  const cases = Object.entries(sizes).flatMap(([split, length]) =>
    Array.from({ length }, (_, n) => ({ input: `${split} question ${n}`, expected: '"yes"', split })),
  );
  return {
    ...KEY_FILE,
    "agent/ask.sh": HARNESS,
    "cases.jsonl": cases.map((each) => JSON.stringify(each)).join("\n"),
    "ratchet.yaml": {
      harness: { path: "agent", command: "sh ask.sh {{input}}" },
      evals: { cases: "cases.jsonl", repeats: 1, grade: [{ type: "contains" }] },
      ...{ model, sandbox: "bubblewrap", budget: { usd: 1000 }, ...more },
    },
  };
}
