import { type Answer, answerOf } from "./answer.ts";

/** Anything shorter may be a placeholder such as `ollama`, which an honest answer can hold too. */
const SECRET_LENGTH = 16;
/** Providers echo a key with its middle starred out. */
const STARRED_KEY = /[\w-]{1,32}\*{4,}[\w-]*/g;
const MARK = "[redacted]";

/** Returns a function that takes `key` out of a provider's response, without holding a stream back. */
export function keyRedactor(key: string | undefined): (response: Answer) => Answer {
  if (!key) return (response) => response;
  const secret = key.length >= SECRET_LENGTH;
  // JSON may spell a slash with a backslash before it.
  const literal = key.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("/", "\\\\?/");
  const pattern = new RegExp(secret ? literal : `(?<![\\w-])${literal}(?![\\w-])`, "g");

  return (response) => {
    const redact = (line: string) => {
      if (!response.ok || /"error"\s*:\s*[{"]/.test(line))
        return line.replace(pattern, MARK).replace(STARRED_KEY, MARK);
      return secret ? line.replace(pattern, MARK) : line;
    };
    const { status, headers, body } = response;
    for (const [name, value] of secret ? [...headers] : [])
      if (redact(value) !== value) headers.set(name, redact(value));
    return answerOf(status, headers, body && mapLines(body, redact));
  };
}

/** A key can straddle two chunks, but never two lines. */
async function* mapLines(body: AsyncIterable<Uint8Array>, map: (line: string) => string): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const bytes of body) {
    const lines = decoder.decode(bytes, { stream: true }).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    if (lines.length > 0) yield Buffer.from(`${lines.map(map).join("\n")}\n`);
  }
  if (rest) yield Buffer.from(map(rest));
}
