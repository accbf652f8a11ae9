import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { PRICE, QUEUES } from "./project.mjs";
import { BREAKAGES, isBilled, wireOf } from "./replies.mjs";

const append = (file, text) => ({ action: "append", file, text });

/** One patch that changes nothing, and two that help. */
const PATCHES = [
  [append("prompt.txt", "Be brief.")],
  [append("topics.txt", "Know invoice and password.")],
  [append("prompt.txt", "Read the last word."), append("topics.txt", "A refund is a topic too.")],
];

function route([system, user]) {
  const topic = user.content.split(" ").at(-1);
  return system.content.includes(topic) ? QUEUES[topic] : "other";
}

function diagnose([, user]) {
  const [quote] = /ticket n\d+x asks about my \w+/.exec(user.content);
  const weakness = { title: "Unknown topics", cause: "The prompt lacks them.", component: "context", blame: "harness" };
  return JSON.stringify({ weaknesses: [{ ...weakness, evidence: [{ failure: 1, quote }] }] });
}

/**
 * An OpenAI-compatible server that plays the agent's model, the miner and the proposer. The same question always gets
 * the same answer, unless one of `faults` breaks it: `{role, call, kind}` breaks that role's nth call. Its log is the
 * record, from outside the product, of what was asked, answered and billed.
 */
export async function startModel({ faults = [], onFault, beforeReply }) {
  const log = [];
  const waiting = [...faults];
  const seeds = [];
  /** By question. Only one fault falls on each, so that the product's retries always suffice. */
  const struck = new Map();

  function propose({ seed }) {
    if (!seeds.includes(seed)) seeds.push(seed);
    const edits = PATCHES[seeds.indexOf(seed)] ?? [];
    return JSON.stringify({ edits, title: edits[0]?.text ?? "", fixes: "those topics", risks: "none" });
  }
  const scripts = {
    agent: (body) => route(body.messages),
    miner: (body) => diagnose(body.messages),
    proposer: propose,
  };

  function breakageFor(role, question) {
    if (!struck.has(question)) {
      const calls = log.filter((call) => call.role === role).length + 1;
      const index = waiting.findIndex((fault) => fault.role === role && fault.call <= calls);
      if (index < 0) return undefined;
      const [{ kind }] = waiting.splice(index, 1);
      struck.set(question, { kind, left: BREAKAGES[kind].times ?? 1 });
      onFault({ role, kind });
    }
    const fault = struck.get(question);
    return fault.left-- > 0 ? fault.kind : undefined;
  }

  async function serve(request, response) {
    if (request.url === "/v1/models") return response.end(JSON.stringify({ data: [{ id: "scripted" }] }));
    const body = await json(request);
    const role = body.response_format?.json_schema?.name ?? "agent";
    const question = role === "agent" ? JSON.stringify(body.messages) : `${role} ${body.seed}`;
    const content = scripts[role](body);
    const tokens = [JSON.stringify(body.messages), content].map(({ length }) => Math.ceil(length / 4));
    const broken = breakageFor(role, question);
    const usd = isBilled(broken) ? ((tokens[0] + tokens[1]) * PRICE) / 1e6 : 0;
    const call = { id: `reply-${log.length + 1}`, role, question, askedAt: Date.now(), broken, usd };
    log.push(call);
    await beforeReply?.();
    if (response.destroyed) return;
    const wire = (text) => wireOf({ id: call.id, content: text, tokens, stream: body.stream });
    if (broken) return BREAKAGES[broken].send(response, wire(content), wire);
    call.answeredAt = Date.now();
    const { head, parts } = wire(content);
    response.writeHead(200, head).end(parts.join(""));
  }

  // A caller that is killed leaves half a request.
  const server = createServer((request, response) => serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    log,
    close: () => server.close().closeAllConnections(),
  };
}
