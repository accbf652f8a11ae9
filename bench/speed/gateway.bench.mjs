// One client calls an instant model directly, and as a harness in bubblewrap under a dollar budget. The difference
// holds all that Ratchet adds: the way out of the sandbox, the reservation, the trace and the settling.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Libsql from "libsql";
import { KEY_FILE, sendReply, USAGE, withModel } from "./model.mjs";
import { median, mustBe, ratchet, timed, withFolder } from "./project.mjs";

const [CALLS, STREAMS, PIECES, GAP_MS] = [1000, 9, 8, 50];
/** A piece that waited for the next would be a whole gap late. */
const MOST_LAG_MS = GAP_MS / 10;

async function sendStream(response) {
  const send = (data) => response.write(`data: ${JSON.stringify(data)}\n\n`);
  response.setHeader("content-type", "text/event-stream");
  const since = performance.now();
  for (let n = 1; n <= PIECES; n++) {
    await sleep(since + n * GAP_MS - performance.now());
    send({ choices: [{ index: 0, delta: { content: "word " }, finish_reason: n === PIECES ? "stop" : null }] });
  }
  send({ choices: [], usage: USAGE });
  response.end("data: [DONE]\n\n");
}

function reservedIn(dir) {
  const store = new Libsql(join(dir, ".ratchet", "store.db"));
  const [{ reserved }] = store.prepare("select sum(reserved) as reserved from spend").all();
  store.close();
  return reserved;
}

async function measure() {
  let onFirstCall = () => {};
  function answer({ stream, messages }, response) {
    if (messages.at(-1).content === "first") onFirstCall();
    return stream ? sendStream(response) : sendReply(response, "yes");
  }
  return withModel(answer, (model) => {
    const args = ["caller.mjs", `${CALLS}`, `${STREAMS}`];
    const files = {
      ...KEY_FILE,
      "agent/caller.mjs": readFileSync(new URL("caller.mjs", import.meta.url), "utf8"),
      "cases.jsonl": { input: "go", expected: "an answer that makes the trial a listed failure", split: "train" },
      "ratchet.yaml": {
        harness: { path: "agent", command: `node ${args.join(" ")}`, maxCalls: 2 * CALLS },
        evals: { cases: "cases.jsonl", repeats: 1 },
        ...{ model, sandbox: "bubblewrap", budget: { usd: 100 } },
      },
    };
    return withFolder(files, async (dir) => {
      const env = { OPENAI_BASE_URL: model.baseUrl };
      const callDirectly = () => timed(process.execPath, args, { cwd: join(dir, "agent"), env });
      // The first round only warms the model's own code up.
      const direct = await callDirectly().then(callDirectly);

      let reserved = 0;
      onFirstCall = () => (reserved = reservedIn(dir));
      const { failures, spend } = (await ratchet(dir, "eval", "--split", "train")).result;
      if (!(reserved > 0)) throw new Error("A call reached the model with no spend reserved.");
      mustBe("The input tokens that were metered", spend.inputTokens, (1 + CALLS + STREAMS) * USAGE.prompt_tokens);
      const { trace } = (await ratchet(dir, "show", failures[0].trial)).result;
      return [direct.stdout, trace.output].map((output) => JSON.parse(output));
    });
  });
}

const ms = (value) => `${value.toFixed(2)} ms`;
const percentile99 = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.99)];

function arrivals({ streams }) {
  for (const pieces of streams) mustBe("The pieces of a stream", pieces.length, PIECES);
  const at = Array.from({ length: PIECES }, (_, n) => median(streams.map((pieces) => pieces[n])));
  const gaps = streams.flatMap((pieces) => pieces.slice(1).map((time, n) => time - pieces[n]));
  const range = `${Math.min(...gaps).toFixed(1)} to ${Math.max(...gaps).toFixed(1)} ms`;
  return { at, text: `the first after ${at[0].toFixed(1)} ms and the others at gaps of ${range}` };
}

export default async () => {
  const [direct, through] = await measure();
  const added = median(through.calls) - median(direct.calls);
  const spread = ({ calls }) => `${ms(median(calls))} (99th percentile ${ms(percentile99(calls))})`;
  const [sent, relayed] = [arrivals(direct), arrivals(through)];
  const lag = Math.max(...relayed.at.map((time, n) => time - sent.at[n]));
  return [
    {
      name: "Gateway, a call",
      target: "adds under 2 ms at the median",
      measured: ms(added),
      holds: added < 2,
      detail: `${CALLS} calls of 4 kB take ${spread(direct)} directly, and ${spread(through)} from the sandbox, with spend reserved for each.`,
    },
    {
      name: "Gateway, a stream",
      target: `no chunk ${MOST_LAG_MS} ms late at the median`,
      measured: ms(lag),
      holds: lag < MOST_LAG_MS,
      detail: `Of ${PIECES} chunks that are sent ${GAP_MS} ms apart, a direct call gets ${sent.text}; the harness gets ${relayed.text}.`,
    },
  ];
};
