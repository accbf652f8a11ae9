const JSON_TYPE = { "content-type": "application/json" };
const event = (data) => `data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;

/** A sound reply in two parts. The first alone holds only some of the answer. */
export function wireOf({ id, content, tokens: [prompt_tokens, completion_tokens], stream }) {
  const usage = { prompt_tokens, completion_tokens };
  if (!stream) {
    const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }];
    const text = JSON.stringify({ id, choices, usage });
    const middle = text.indexOf('"content":"') + 14;
    return { head: JSON_TYPE, parts: [text.slice(0, middle), text.slice(middle)], frame: (text) => text };
  }
  const delta = (text, finish_reason) =>
    event({ id, choices: [{ index: 0, delta: { content: text }, finish_reason }] });
  const rest = delta(content.slice(3), "stop") + event({ id, choices: [], usage }) + event("[DONE]");
  return { head: { "content-type": "text/event-stream" }, parts: [delta(content.slice(0, 3)), rest], frame: event };
}

const status = (code, headers) => (response) =>
  response.writeHead(code, { ...JSON_TYPE, ...headers }).end('{"error":{"message":"Try again later"}}');

/** In place of the whole body, or in the middle of a stream. */
const saying =
  (text) =>
  (response, { head, parts, frame }) =>
    response.writeHead(200, head).end((head === JSON_TYPE ? "" : parts[0]) + frame(text));

/** The ways to break a reply. `times` says how many tries in a row get it. */
export const BREAKAGES = {
  429: { send: status(429, { "retry-after-ms": "300" }), times: 2, free: true },
  500: { send: status(500), free: true },
  // One more than the gateway retries, so that the trial or the step has to.
  "500s in a row": { send: status(500), times: 4, free: true },
  hang: { send() {} },
  "hang in mid-reply": { send: (response, { head, parts }) => response.writeHead(200, head).write(parts[0]) },
  cut: { send: (response, { head, parts }) => response.writeHead(200, head).write(parts[0], () => response.destroy()) },
  "ended early": { send: (response, { head, parts }) => response.writeHead(200, head).end(parts[0]) },
  "not JSON": { send: saying("<html>Bad gateway</html>") },
  "no choices": { send: saying('{"choices":[]}') },
  "error after 200": { send: saying('{"error":{"message":"Overloaded","type":"server_error"}}') },
  // From the agent's model this would be its answer, and rightly scored.
  "prose for JSON": {
    roles: ["miner", "proposer"],
    send(response, { head }, wire) {
      response.writeHead(200, head).end(wire("Here are my thoughts.").parts.join(""));
    },
  },
};

/** A provider may bill whatever it began to answer. */
export const isBilled = (kind) => !BREAKAGES[kind]?.free;
