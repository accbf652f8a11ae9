import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { Answer } from "./answer.ts";

export function isStream(response: Answer): boolean {
  return response.headers.get("content-type")?.includes("text/event-stream") ?? false;
}

export function eventText(data: string, name?: string): string {
  return `${name ? `event: ${name}\n` : ""}data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;
}

/** Responses and Messages name each event after its type. */
export const typedEvent = <T extends { type: string }>(event: T) => eventText(JSON.stringify(event), event.type);

export function eventStream(events: string[]): Response {
  return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
}

export async function* eventsOf(response: Answer): AsyncGenerator<EventSourceMessage> {
  const ready: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => event.data && ready.push(event) });
  const decoder = new TextDecoder();
  for await (const bytes of response.body ?? []) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    yield* ready.splice(0);
  }
}
