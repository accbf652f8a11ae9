import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { createRequire } from "node:module";
import { extname } from "node:path";
import type iconv from "iconv-lite";
import { InputError, messageOf } from "../../core/errors.ts";

const MAX_FILE_MB = 256;
export const WORKBOOK_EXTENSIONS = [".xlsx", ".xlsm"];

/** UTF-32LE's mark begins with UTF-16LE's, so it comes first. */
const BYTE_ORDER_MARKS = [
  ["fffe0000", "utf32le"],
  ["0000feff", "utf32be"],
  ["fffe", "utf16le"],
  ["feff", "utf16be"],
] as const;
const SPREADSHEET_MARKS = ["504b0304", "d0cf11e0"];

/** Every command reads a text, and nearly all are UTF-8, so the library is loaded only for the others. */
const decodeAs: typeof iconv.decode = (...given) => createRequire(import.meta.url)("iconv-lite").decode(...given);

/**
 * A file's text, in whichever encoding it was saved, with its line endings as they are. A workbook's text is its rows,
 * with commas between the cells. `label` names the file in errors.
 */
export async function readText(file: string, label = file, maxMegabytes = MAX_FILE_MB): Promise<string> {
  const bytes = await readBytes(file, label, maxMegabytes);
  if (!WORKBOOK_EXTENSIONS.includes(extname(file).toLowerCase())) return decodeText(bytes, label);
  const { readWorkbook } = await import("./workbook.ts");
  return (await readWorkbook(bytes, label)).flatMap(({ rows }) => rows.map(String)).join("\n");
}

export async function readBytes(file: string, label = file, maxMegabytes = MAX_FILE_MB): Promise<Buffer> {
  const refuse = (error: NodeJS.ErrnoException): never => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR")
      throw new InputError(`${label} does not exist. Check the path.`);
    if (error.code === "EISDIR") throw new InputError(`${label} is a folder. Name a file.`);
    throw new InputError(`${label} cannot be read (${messageOf(error)}). Check its permissions.`);
  };
  const { size } = await stat(file).catch(refuse);
  if (size > maxMegabytes * 2 ** 20) {
    throw new InputError(
      `${label} is over the limit of ${maxMegabytes} MB. Check that it is the right file, or make it smaller.`,
    );
  }
  return readFile(file).catch(refuse);
}

export function decodeText(bytes: Buffer, label: string): string {
  const start = bytes.toString("hex", 0, 4);
  if (SPREADSHEET_MARKS.includes(start)) {
    throw new InputError(`${label} is a spreadsheet or an archive, not text. Unpack it, or save it as "CSV UTF-8".`);
  }
  const wide = wideEncodingOf(bytes);
  if (!wide && bytes.includes(0)) throw notText(label);
  const text = wide ? decodeAs(bytes, wide) : isUtf8(bytes) ? bytes.toString() : decodeLegacy(bytes, label);
  if (text.includes("\0")) throw notText(label);
  return text.replace(/^\uFEFF+/, "");
}

/** UTF-16 or UTF-32, by a text's first four bytes. */
export function wideEncodingOf(bytes: Buffer) {
  const start = bytes.toString("hex", 0, 4);
  return BYTE_ORDER_MARKS.find(([mark]) => start.startsWith(mark))?.[1] ?? unmarkedUtf16(bytes);
}

/** Headers and keys are ASCII, so every other byte at the start of UTF-16 is zero. */
function unmarkedUtf16(bytes: Buffer): "utf16le" | "utf16be" | undefined {
  if (bytes[0] && bytes[1] === 0 && bytes[3] === 0) return "utf16le";
  if (bytes[1] && bytes[0] === 0 && bytes[2] === 0) return "utf16be";
  return undefined;
}

/** Windows-1252 accepts nearly any bytes, so first rule out what it would turn into nonsense. */
function decodeLegacy(bytes: Buffer, label: string): string {
  const lines = bytes.toString("latin1").split(/\r\n?|\n/);
  const isValid = (line: string) => isUtf8(Buffer.from(line, "latin1"));
  const isMixed = lines.some((line) => /[\xc2-\xf4][\x80-\xbf]/.test(line) && isValid(line));
  // Western text never has a whole word of accented letters; Cyrillic, Greek and CJK code pages do.
  const foreign = lines.findIndex((line) =>
    /[\x81\x8d\x8f\x90\x9d]|[\x80-\xff]{5}|[a-z][\x83\x86-\x89\x8a\x8e\x9f][a-z]/.test(line),
  );
  if (!isMixed && foreign < 0) return decodeAs(bytes, "windows-1252");
  const line = 1 + (isMixed ? lines.findIndex((line) => !isValid(line)) : foreign);
  const cause = isMixed ? "is not UTF-8, though other lines are" : "is neither UTF-8 nor Windows-1252";
  throw new InputError(
    `${label}:${line}: this line ${cause}, so its letters would be misread. Save the file as UTF-8.`,
  );
}

function notText(label: string): InputError {
  return new InputError(`${label} is not a text file: it holds NUL bytes. Save it as UTF-8 text.`);
}
