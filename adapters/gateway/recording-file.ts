import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { z } from "zod";
import { InputError, messageOf } from "../../core/errors.ts";
import { canonicalJson, compareText } from "../../core/hash.ts";
import { writeWhole } from "../write-whole.ts";
import { Completion } from "./openai/completion.ts";

/** `reply` is a chat completion, and `body` the reply of another API. */
const Entry = z.union([
  z.object({ key: z.string(), reply: Completion }),
  z.object({ key: z.string(), body: z.looseObject({}) }),
  z.object({ key: z.string(), status: z.int().min(400).max(599), text: z.string() }),
]);
export type Entry = z.infer<typeof Entry>;

const LINE_START = '{"key":"';
const NEWLINE = 0x0a;

/** Fails now, before a call is paid for, if the file cannot be written. */
export function openAppender(file: string): (entry: Entry) => void {
  if (file.endsWith(".gz")) {
    throw new InputError(
      `Cannot record to ${file}: a packed recording is only for replay. Set recording.file to a .jsonl file.`,
    );
  }
  try {
    mkdirSync(dirname(file), { recursive: true });
    closeSync(openSync(file, "a"));
  } catch (error) {
    throw new InputError(
      `Cannot record to ${file} (${messageOf(error)}). Set recording.file to a file that can be written.`,
    );
  }
  return ({ key, ...rest }) => {
    const fd = openSync(file, "a+");
    try {
      // One write in append mode, so the lines of several writers cannot mix.
      writeFileSync(fd, `${endsMidLine(fd) ? "\n" : ""}${JSON.stringify({ key, ...rest })}\n`);
    } finally {
      closeSync(fd);
    }
  };
}

function endsMidLine(fd: number): boolean {
  const { size } = fstatSync(fd);
  const last = Buffer.of(NEWLINE);
  if (size > 0) readSync(fd, last, 0, 1, size - 1);
  return last[0] !== NEWLINE;
}

/** On a duplicate key the last line wins. */
export function readRecording(file: string): Map<string, Entry> {
  const unusable = (why: string) =>
    new InputError(
      `The recording ${file} ${why}. Restore it, record it again, or correct recording.file in the config.`,
    );
  let bytes: Buffer;
  let packed: boolean;
  try {
    bytes = readFileSync(file);
    packed = file.endsWith(".gz") || (bytes[0] === 0x1f && bytes[1] === 0x8b);
    if (packed) bytes = gunzipSync(bytes);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw unusable(missing ? "does not exist" : `cannot be read (${messageOf(error)})`);
  }
  const entries = new Map<string, Entry>();
  for (const [index, line] of bytes.toString().split(/\r?\n/).entries()) {
    if (!line) continue;
    try {
      const entry = Entry.parse(JSON.parse(line));
      entries.set(entry.key, entry);
    } catch (error) {
      // A writer that was killed leaves the start of a line. Its call never finished, so nothing is lost.
      const torn = !packed && error instanceof SyntaxError && LINE_START.startsWith(line.slice(0, LINE_START.length));
      if (!torn) throw unusable(`is damaged at line ${index + 1}`);
    }
  }
  return entries;
}

/** Writes `source` deduplicated, sorted and gzipped, so that the same calls always give the same file. */
export function packRecording(source: string, target: string): { calls: number; bytes: number } {
  const entries = [...readRecording(source).values()].sort((a, b) => compareText(a.key, b.key));
  const packed = gzipSync(entries.map((entry) => `${canonicalJson(entry)}\n`).join(""), { level: 9 });
  mkdirSync(dirname(target), { recursive: true });
  writeWhole(target, packed);
  return { calls: entries.length, bytes: packed.length };
}
