import type { Answer } from "./answer.ts";
import { callKey, requestHash } from "./call-key.ts";
import { TurnedDown, UnrecordedCall, type Upstream, type UpstreamRequest } from "./grant.ts";
import type { Completion } from "./openai/completion.ts";
import type { Reply } from "./protocol.ts";
import { readError } from "./provider-error.ts";
import { openAppender, readRecording } from "./recording-file.ts";
import { ReportedError } from "./reply.ts";
import { isStream } from "./sse.ts";

export { packRecording } from "./recording-file.ts";

/** Appends each call to `file` before its caller sees the end of it. */
export function recordingUpstream(inner: Upstream, file: string): Upstream {
  const append = openAppender(file);

  async function send(request: UpstreamRequest): Promise<Answer> {
    const { protocol, caller } = request;
    const response = await inner.send(request);
    const { status, headers } = response;
    const key = keyOf(request);
    const keep = ({ stored }: Reply) =>
      append(protocol.route === "chat/completions" ? { key, reply: stored as Completion } : { key, body: stored });
    // What an agent or a judge asks next depends on a bad request being turned down, so a replay must do that too.
    const keepRefusal = (status: number, text: string) => "repeat" in caller && append({ key, status, text });
    const rethrow = (error: unknown): never => {
      if (error instanceof ReportedError && error.blame === "request") keepRefusal(400, error.body);
      throw error;
    };

    async function* tap(): AsyncGenerator<Uint8Array> {
      let last = "";
      const onComplete = (reply: Reply, lastEvent: string) => {
        keep(reply);
        last = lastEvent;
      };
      try {
        for await (const event of protocol.stream?.(response, onComplete) ?? []) yield Buffer.from(event.text);
      } catch (error) {
        rethrow(error);
      }
      yield Buffer.from(last);
    }

    if (response.ok && protocol.stream && isStream(response)) return new Response(tap(), { status, headers });
    const text = await response.text();
    if (!response.ok && (response instanceof TurnedDown || readError(status, text).blame === "request")) {
      keepRefusal(status, text);
      return new TurnedDown(text, { status, headers });
    }
    try {
      if (response.ok) keep(protocol.parse(text));
    } catch (error) {
      rethrow(error);
    }
    return new Response(text, { status, headers });
  }
  return { endpoint: inner.endpoint, send };
}

/** Reads the whole of `file` at once, so make one and share it. */
export function replayUpstream(file: string): Upstream {
  const entries = readRecording(file);
  return {
    async send(request) {
      const key = keyOf(request);
      const entry = entries.get(key);
      if (!entry) {
        throw new UnrecordedCall(
          `The recording does not hold this call (${key}). A replay can only repeat the run that was recorded: record again, or run against a live model.`,
        );
      }
      if (!("status" in entry))
        return request.protocol.respond("reply" in entry ? entry.reply : entry.body, request.body);
      return new TurnedDown(entry.text, { status: entry.status, headers: { "content-type": "application/json" } });
    },
  };
}

function keyOf({ protocol, caller, body, nth }: UpstreamRequest): string {
  return callKey(caller, requestHash(protocol, body), nth);
}
