import type { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import type { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { checkedFields } from "../checked.ts";
import { Refusal } from "./errors.ts";

export const MB = 1024 * 1024;

export interface BodyRules {
  /** In bytes. Default: 1 MB. */
  limit?: number;
  /** A body of one of these media types is the value of one field, so that a file can be piped in as it is. */
  plain?: { types: string[]; field: string };
  /** The handler reads the body itself, with `streamOf`. */
  streamed?: boolean;
}

/** The body as it comes. */
export async function* streamOf(incoming: IncomingMessage, limit: number): AsyncGenerator<Buffer> {
  const tooLarge = () => new Refusal(413, `The body is larger than ${limit / MB} MB, which is this route's limit.`);
  if (Number(incoming.headers["content-length"]) > limit) throw tooLarge();
  let size = 0;
  try {
    // The socket has to outlive the loop, or the client would never read why it was refused.
    for await (const chunk of incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > limit) break;
      yield chunk;
    }
  } catch {
    throw new InputError("The body was cut off. Send the request again.");
  }
  if (size > limit) throw tooLarge();
}

function utf8Of(bytes: Buffer): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new InputError("The body is not UTF-8 text. Save it as UTF-8, and send it again.");
  }
}

/** No body reads as `{}`. */
export async function readBody(
  incoming: IncomingMessage,
  { limit = MB, plain, streamed }: BodyRules,
): Promise<unknown> {
  if (streamed) return {};
  const bytes = await buffer(streamOf(incoming, limit));
  if (bytes.length === 0) return {};
  const type = incoming.headers["content-type"]?.split(";")[0]?.trim().toLowerCase() ?? "";
  const types = ["application/json", ...(plain?.types ?? [])];
  if (!types.includes(type) || (incoming.headers["content-encoding"] ?? "identity") !== "identity")
    throw new Refusal(415, `Send the body uncompressed, with the header Content-Type: ${types.join(" or ")}.`);
  const text = utf8Of(bytes);
  if (plain?.types.includes(type)) return { [plain.field]: text };
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the body.
    const place = /at position \d+/.exec(String(error))?.[0];
    throw new InputError(`The body is not valid JSON${place ? ` ${place}` : ""}.`);
  }
}

export const checked = <Schema extends z.ZodObject>(schema: Schema, value: unknown, part: string) =>
  checkedFields(schema, value, `The request's ${part}`);
