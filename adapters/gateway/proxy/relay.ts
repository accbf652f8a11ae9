import type { Answer } from "../answer.ts";
import { PASSED_HEADERS } from "../outlet.ts";
import { connectionProblem } from "../patient-fetch.ts";
import type { Reply } from "../protocol.ts";
import { readError } from "../provider-error.ts";
import { ReportedError } from "../reply.ts";
import type { Admitted } from "../request.ts";
import { eventStream, eventsOf, eventText, isStream } from "../sse.ts";

/** What came of a call. With neither field, the agent got a reply that Ratchet cannot read. */
export interface Heard {
  reply?: Reply;
  error?: string;
}

/** A longer stream goes on to the agent, and its reply is not recorded. */
const MOST_KEPT = 64 * 2 ** 20;
const LEFT = "The call was ended before the model had answered.";

const passedOn = ({ status, headers }: Answer): ResponseInit => ({
  status,
  headers: [...headers].filter(([name]) => PASSED_HEADERS.includes(name)),
});

/** The chunk that the gateway asks for on its own account. A client that did not may trip over its lack of choices. */
const isUsageOnly = (data: string) => /"choices":\s*\[\s*\]/.test(data) && /"usage":\s*\{/.test(data);

async function understood(read: () => Reply | Promise<Reply | undefined>, cut?: string): Promise<Heard> {
  try {
    return { reply: await read() };
  } catch (error) {
    return { error: error instanceof ReportedError ? error.message : cut };
  }
}

async function replyIn(events: string[], { protocol }: Admitted): Promise<Reply | undefined> {
  let reply: Reply | undefined;
  const reading = protocol.stream?.(eventStream(events), (whole) => {
    reply = whole;
  });
  while (reading && !(await reading.next()).done);
  return reply;
}

/**
 * Passes one call on, and its answer back as it comes. The answer is read only afterwards, so nothing that Ratchet
 * makes of it can spoil it. Retries are left to the agent's own client. `done` is called once, and must not throw.
 */
export async function relay(request: Admitted, signal: AbortSignal, done: (heard: Heard) => void): Promise<Response> {
  const { protocol, body, headers, upstream } = request;
  const problem = (error: unknown) =>
    signal.aborted ? LEFT : `The call to the model's provider failed: ${connectionProblem(error)}.`;

  async function pump(response: Answer, send: (text: string) => void): Promise<void> {
    const hidesUsage = protocol.route === "chat/completions" && !request.wantsUsage;
    const kept: string[] = [];
    let size = 0;
    let cut: string | undefined;
    try {
      for await (const { data, event } of eventsOf(response)) {
        const text = eventText(data, event);
        if (!(hidesUsage && isUsageOnly(data))) send(text);
        size += text.length;
        if (size <= MOST_KEPT) kept.push(text);
      }
    } catch (error) {
      cut = problem(error);
      send(protocol.errors.event(502, "provider", cut));
    }
    done(await understood(() => replyIn(kept, request), cut));
  }

  try {
    const caller = { role: "agent", repeat: 0 } as const;
    const response = await upstream.send({ protocol, body, headers, caller, nth: 0, signal });
    if (!response.ok || !isStream(response)) {
      const { ok, status } = response;
      const text = await response.text();
      const answer = new Response(text || null, passedOn(response));
      done(
        ok ? await understood(() => protocol.parse(text)) : { error: `${status} ${readError(status, text).message}` },
      );
      return answer;
    }
    let isOpen = true;
    const events = new ReadableStream({
      start(to) {
        void pump(response, (text) => isOpen && to.enqueue(Buffer.from(text))).finally(() => isOpen && to.close());
      },
      cancel() {
        isOpen = false;
      },
    });
    return new Response(events, passedOn(response));
  } catch (error) {
    done({ error: problem(error) });
    const text = protocol.errors.body(502, "provider", problem(error));
    return new Response(text, { status: 502, headers: { "content-type": "application/json" } });
  }
}
