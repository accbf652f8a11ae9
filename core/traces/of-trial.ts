import type { Message, ModelCall, Trace } from "../trace.ts";
import type { Ending } from "../trial.ts";
import type { Signal } from "./signals/signal.ts";
import { triage } from "./signals/triage.ts";
import type { Conduct, ToolStep, TraceStep } from "./steps.ts";

const CUT_OFF = { crashed: "crash", "timed-out": "limit", flooded: "limit", "call-limit": "limit" } as const;

const sameMessage = (a: Message, b: Message | undefined) =>
  a.role === b?.role && a.content.trim() === b.content.trim() && a.toolCallId === b.toolCallId;

/** An agent resends its conversation with each call, so only what follows the longest known beginning is new. */
function newIn({ messages }: ModelCall, threads: Message[][]): Message[] {
  let known = 0;
  for (const thread of threads) {
    const differs = messages.findIndex((message, at) => !sameMessage(message, thread[at]));
    known = Math.max(known, differs < 0 ? messages.length : differs);
  }
  return messages.slice(known);
}

/** So many of the latest calls are searched for the conversation that a call continues. */
const THREADS = 8;

/** A trial's model calls in the step-level form that imported traces have. */
export function conductOf(trace: Trace, ending: Ending | null): Conduct {
  const steps: TraceStep[] = [];
  const open: ToolStep[] = [];
  const said = [
    trace.input,
    ...(trace.conversation ?? []).flatMap(({ role, content }) => (role === "user" ? content : [])),
  ];
  let threads: Message[][] = [];

  function take({ role, content, toolCallId }: Message): void {
    if (role === "tool") {
      const waiting = open.filter(({ result }) => result === undefined);
      const call = waiting.find(({ id }) => id === toolCallId) ?? waiting[0];
      if (call) call.result = content;
    } else if (role === "user" && said[0] !== undefined && content.includes(said[0].trim())) {
      said.shift();
      steps.push({ kind: "user", text: content });
    } else {
      // Examples, earlier turns that the harness made up, and observations that it sends in the user's name.
      steps.push({
        kind: "system",
        text: role === "system" || role === "developer" ? content : `[${role}] ${content}`,
      });
    }
  }

  for (const call of trace.calls) {
    const { reply, error, model, finishReason, usage, ms } = call;
    if (call.kind === "embedding") {
      const texts = JSON.stringify(call.messages.map(({ content }) => content));
      steps.push({
        kind: "tool",
        name: "embed",
        arguments: texts,
        result: error?.message ?? "",
        failed: Boolean(error),
        ms,
      });
      continue;
    }
    newIn(call, threads).forEach(take);
    threads = [reply ? [...call.messages, reply] : call.messages, ...threads].slice(0, THREADS);
    if (error) steps.push({ kind: "error", text: `${error.status} ${error.message}`, ms });
    if (!reply) continue;
    steps.push({ kind: "assistant", text: reply.content, reasoning: reply.reasoning, model, finishReason, usage, ms });
    const called = (reply.toolCalls ?? []).map((each): ToolStep => ({ kind: "tool", ...each }));
    steps.push(...called);
    open.push(...called);
  }

  if (steps.length === 0 && trace.conversation) {
    for (const { role, content } of trace.conversation)
      steps.push({ kind: role === "user" ? "user" : "assistant", text: content });
  }
  if (!steps.some(({ kind }) => kind === "user")) steps.unshift({ kind: "user", text: trace.input });
  const last = steps.findLast((step) => step.kind === "assistant");
  const answered = ending === "answered" || trace.output.trim() !== "";
  if (answered && last?.text.trim() !== trace.output.trim()) steps.push({ kind: "assistant", text: trace.output });
  if (ending === "crashed") steps.push({ kind: "error", text: trace.stderr });
  return { steps, cutOff: ending && ending !== "answered" ? CUT_OFF[ending] : undefined };
}

/** What a person is shown of a trial. A pruned trace has neither steps nor signals. */
export function shownConduct(trace: Trace, ending: Ending | null): Conduct & { signals: Signal[] } {
  if (trace.pruned) return { steps: [], signals: [] };
  const conduct = conductOf(trace, ending);
  return { ...conduct, signals: triage(conduct).signals };
}
