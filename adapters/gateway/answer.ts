/** What the gateway reads of a `Response`. A real one costs more to make than the rest of a call. */
export interface Answer extends Pick<Response, "ok" | "status" | "headers" | "text"> {
  body: AsyncIterable<Uint8Array> | null;
}

export function answerOf(status: number, headers: Headers, body: Answer["body"]): Answer {
  async function text(): Promise<string> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of body ?? []) chunks.push(chunk);
    return new TextDecoder().decode(Buffer.concat(chunks));
  }
  return { ok: status >= 200 && status < 300, status, headers, body, text };
}
