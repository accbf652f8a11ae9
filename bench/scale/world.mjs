// A project whose trials take no time, so that all that is measured is Ratchet's own work around them.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bulkInsert } from "../../dist/adapters/store/bulk.js";
import { sqliteFile } from "../../dist/adapters/store/join.js";
import { openSqlite } from "../../dist/adapters/store/sqlite.js";
import { trialId } from "../../dist/core/trial.js";

const AGENT = `read -r ticket
topic=\${ticket##* }
if [ -e "$topic.txt" ]; then echo "queue-\${topic#topic}"; else echo other; fi
`;

/** The agent routes a ticket when it has a file for its topic. It begins with that of topic 0. */
export function writeProject(dir, { cases, topics = 8, config = "" }) {
  const row = (n) =>
    `Order ${n} came late and the box of item ${(n * 7919) % 10007} was open so I ask about topic${n % topics},queue-${n % topics}\n`;
  mkdirSync(join(dir, "agent"), { recursive: true });
  writeFileSync(join(dir, "cases.csv"), `input,expected\n${Array.from({ length: cases }, (_, n) => row(n)).join("")}`);
  writeFileSync(join(dir, "agent/agent.sh"), AGENT);
  writeFileSync(join(dir, "agent/topic0.txt"), "Known.\n");
  const usual = "harness: {path: agent, command: sh agent.sh}\nevals: {cases: cases.csv}\nsandbox: process\n";
  writeFileSync(join(dir, "ratchet.yaml"), usual + config);
  return join(dir, "ratchet.yaml");
}

const COLUMNS =
  "id context tree case_hash repeat scope case_id split status score ending reason usd input_tokens output_tokens ms at";
const addTrials = bulkInsert("trials", COLUMNS.split(" "), "do nothing");
const addTraces = bulkInsert("traces", ["trial", "trace"], "do nothing");

/** Stores what the agent would have answered, a batch in one transaction, and starts no process. */
export async function openInstantTrials({ store, stateDir }) {
  const db = await openSqlite(sqliteFile(stateDir));
  const indexes = new WeakMap();

  async function run({ context, cases }, refs, scope) {
    if (!indexes.has(cases)) indexes.set(cases, new Map(cases.map((each) => [each.hash, each])));
    const trees = new Map();
    for (const hash of new Set(refs.map(({ tree }) => tree))) trees.set(hash, await store.blobs.getTree(hash));
    const finished = await store.trials.results(context, [...trees.keys()], []);
    const [trials, traces, at] = [[], [], new Date().toISOString()];
    for (const ref of refs.filter((each) => !finished(each))) {
      const { id: case_id, input, expected, split } = indexes.get(cases).get(ref.case);
      const passed = trees.get(ref.tree).has(`${input.split(" ").at(-1)}.txt`);
      const [id, status, score] = [trialId(context, ref), passed ? "pass" : "fail", Number(passed)];
      const reason = passed ? "" : `Expected "${expected}", and got "other".`;
      const place = { id, context, tree: ref.tree, case_hash: ref.case, repeat: ref.repeat, scope, case_id, split, at };
      trials.push({
        ...place,
        status,
        score,
        ending: "answered",
        reason,
        usd: 0,
        input_tokens: 0,
        output_tokens: 0,
        ms: 1,
      });
      traces.push({
        trial: id,
        trace: JSON.stringify({ input, calls: [], output: passed ? expected : "other", stderr: "" }),
      });
    }
    await db.transaction().execute(async (tx) => {
      await addTrials(tx, trials);
      await addTraces(tx, traces);
    });
  }
  return { run, close: () => db.destroy() };
}
