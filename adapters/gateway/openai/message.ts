import { z } from "zod";
import type { Message } from "../../../core/trace.ts";

const Part = z.looseObject({ type: z.string(), text: z.string().nullish() });

const ToolCall = z.looseObject({
  id: z.string().nullish(),
  function: z.looseObject({ name: z.string(), arguments: z.unknown().optional() }).optional(),
});

export const WireMessage = z.looseObject({
  role: z.string().default("assistant"),
  content: z.union([z.string(), z.array(Part)]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(ToolCall).nullish(),
  tool_call_id: z.string().nullish(),
});
export type WireMessage = z.infer<typeof WireMessage>;

export function toMessage({ role, content, refusal, tool_calls, tool_call_id }: WireMessage): Message {
  const text = Array.isArray(content) ? content.map(textOfPart).join("\n") : content;
  const message: Message = { role, content: text || refusal || "" };
  if (tool_calls?.length) {
    message.toolCalls = tool_calls.map(({ id, function: called }) => ({
      id: id ?? "",
      name: called?.name ?? "",
      arguments: typeof called?.arguments === "string" ? called.arguments : JSON.stringify(called?.arguments ?? {}),
    }));
  }
  if (tool_call_id) message.toolCallId = tool_call_id;
  return message;
}

function textOfPart({ type, text }: z.infer<typeof Part>): string {
  return text ?? `[${type.replace(/^input_|_url$/, "")}]`;
}
