import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";

export interface ScriptedRequest {
  model: string;
  messages: { role: string; content: string }[];
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
  response_format?: { type: string; json_schema?: { name: string; strict?: boolean; schema: unknown } };
  [key: string]: unknown;
}

interface Answer {
  content?: string;
  toolCalls?: { id?: string; name: string; arguments: string | object }[];
  finishReason?: string;
  /** False plays a server that reports no usage. */
  usage?: false;
  /** A stream stops after its first piece of text until this resolves. */
  pause?: Promise<unknown>;
  headers?: Record<string, string>;
}

export type ScriptedReply =
  | string
  | Answer
  | { status: number; message: string; code?: string; headers?: Record<string, string> }
  | { cut: true };

export type Script = (body: ScriptedRequest, index: number) => ScriptedReply | Promise<ScriptedReply>;

export interface ScriptedModel {
  baseUrl: string;
  /** The chat requests that reached the script. */
  requests: { body: ScriptedRequest; headers: IncomingHttpHeaders; port?: number }[];
  close(): Promise<void>;
}

/** An OpenAI-compatible server on loopback whose replies come from `script`. A token is four characters. */
export async function startScriptedModel(script: Script, options: { apiKey?: string } = {}): Promise<ScriptedModel> {
  const requests: ScriptedModel["requests"] = [];
  const server = createServer(async (request, response) => {
    try {
      const { headers, url } = request;
      if (options.apiKey && headers.authorization !== `Bearer ${options.apiKey}`) {
        const message = `Incorrect API key provided: ${headers.authorization?.replace("Bearer ", "")}`;
        return sendJson(response, 401, { error: { message, code: "invalid_api_key" } });
      }
      if (url === "/v1/models") return sendJson(response, 200, { object: "list", data: [{ id: "scripted" }] });
      if (url !== "/v1/chat/completions") return sendJson(response, 404, { error: { message: "No such route" } });
      const body: ScriptedRequest = JSON.parse(await readText(request));
      const reply = await script(body, requests.push({ body, headers, port: request.socket.remotePort }) - 1);
      await send(response, body, typeof reply === "string" ? { content: reply } : reply);
    } catch (error) {
      sendJson(response, 500, { error: { message: `The script threw: ${error}` } });
    }
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function sendJson(response: ServerResponse, status: number, body: unknown, headers?: Record<string, string>): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

async function send(response: ServerResponse, body: ScriptedRequest, reply: Exclude<ScriptedReply, string>) {
  if ("status" in reply) {
    return sendJson(response, reply.status, { error: { message: reply.message, code: reply.code } }, reply.headers);
  }
  const head = { id: "chatcmpl-scripted", created: 1, model: body.model };
  const event = (fields: object) =>
    `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...fields })}\n\n`;
  const delta = (delta: object, finish_reason: string | null = null) =>
    event({ choices: [{ index: 0, delta, finish_reason }] });
  if ("cut" in reply) {
    response.writeHead(200, { "content-type": body.stream ? "text/event-stream" : "application/json" });
    response.write(body.stream ? delta({ role: "assistant", content: "half" }) : '{"choices":[');
    return void response.socket?.end();
  }

  const content = reply.content ?? null;
  const toolCalls = reply.toolCalls?.map(({ id, name, arguments: given }, index) => ({
    id: id ?? `call_${index}`,
    type: "function",
    function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
  }));
  const finish_reason = reply.finishReason ?? (toolCalls ? "tool_calls" : "stop");
  const prompt_tokens = Math.ceil(JSON.stringify(body.messages).length / 4);
  const completion_tokens = Math.ceil((content ?? JSON.stringify(toolCalls ?? [])).length / 4);
  const usage = reply.usage ?? { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens };
  if (!body.stream) {
    const choices = [{ index: 0, message: { role: "assistant", content, tool_calls: toolCalls }, finish_reason }];
    return sendJson(
      response,
      200,
      { ...head, object: "chat.completion", choices, usage: usage || undefined },
      reply.headers,
    );
  }

  response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
  const [first, ...rest] = piecesOf(content ?? "");
  response.write(delta({ role: "assistant", content: first }));
  await reply.pause;
  for (const piece of rest) response.write(delta({ content: piece }));
  for (const [index, call] of toolCalls?.entries() ?? []) {
    response.write(delta({ tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: "" } }] }));
    for (const piece of piecesOf(call.function.arguments)) {
      response.write(delta({ tool_calls: [{ index, function: { arguments: piece } }] }));
    }
  }
  response.write(delta({}, finish_reason));
  if (usage && body.stream_options?.include_usage) response.write(event({ choices: [], usage }));
  response.end("data: [DONE]\n\n");
}

function piecesOf(text: string): string[] {
  return text.match(/.{1,8}/gsu) ?? [];
}
