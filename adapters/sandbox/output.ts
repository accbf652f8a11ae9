import { PassThrough, type Readable } from "node:stream";

const STDOUT_LIMIT = 8 * 2 ** 20;
const STDERR_LIMIT = 16 * 2 ** 10;

/** Keeps the start of stdout. */
export function collectStdout(onFlood: () => void) {
  const chunks: Buffer[] = [];
  let size = 0;
  let follower: PassThrough | undefined;
  return {
    /** The limit bounds what it buffers, so a slow reader never holds the harness up. */
    follow(): Readable {
      follower ??= new PassThrough();
      return follower;
    },
    end: () => void follower?.end(),
    add(chunk: Buffer): void {
      if (size < STDOUT_LIMIT) {
        chunks.push(chunk);
        if (follower?.writable) follower.write(chunk.subarray(0, STDOUT_LIMIT - size));
      }
      size += chunk.length;
      if (size > STDOUT_LIMIT) onFlood();
    },
    text: () => Buffer.concat(chunks, Math.min(size, STDOUT_LIMIT)).toString(),
  };
}

/** Keeps the end of stderr. It is cut after the rewrite, so that the cut does not depend on a scratch path. */
export function collectStderr(rewrite: (text: string) => string = (text) => text) {
  let tail = Buffer.alloc(0);
  return {
    add(chunk: Buffer): void {
      tail = Buffer.concat([tail, chunk]).subarray(-16 * STDERR_LIMIT);
    },
    text(): string {
      const end = Buffer.from(rewrite(tail.toString())).subarray(-STDERR_LIMIT);
      const firstWholeCharacter = end.findIndex((byte) => (byte & 0xc0) !== 0x80);
      return end.subarray(firstWholeCharacter).toString();
    },
  };
}
