import { truncateSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readText } from "../../../adapters/text/decode.ts";
import { folderWith } from "../../support/folder-with.ts";

const TEXT = "input\r\n“Café” – €5\r\n";
const read = (bytes: Buffer) => readText(join(folderWith({ f: bytes }), "f"), "notes.csv");

test.each([
  ["utf8", false],
  ["utf8", true],
  ["utf16le", true],
  ["utf16le", false],
  ["utf16be", true],
  ["utf16be", false],
  ["utf32le", true],
  ["windows-1252", false],
])("%s (byte-order mark: %s) gives the same text", async (encoding, addBOM) => {
  expect(await read(iconv.encode(TEXT, encoding, { addBOM }))).toBe(TEXT);
});

test.each([
  ["another code page", iconv.encode("input\nПривет, мир", "windows-1251"), /notes.csv:2: .*neither UTF-8/],
  ["Mac Roman", iconv.encode("input\nun téléphone", "macintosh"), /notes.csv:2: .*neither UTF-8/],
  ["mixed encodings", Buffer.concat([Buffer.from("é\n"), Buffer.from("é\n", "latin1")]), /notes.csv:2: .*other lines/],
  ["a workbook", Buffer.from("PK\x03\x04rest"), /spreadsheet.*CSV UTF-8/],
  ["binary data", Buffer.from("abcd\0\0"), /not a text file/],
])("%s is refused, not garbled", async (_name, bytes, message) => {
  await expect(read(bytes)).rejects.toThrow(message);
});

test("a missing file, a folder and a huge file each say what they are", async () => {
  const dir = folderWith({ big: "" });
  truncateSync(join(dir, "big"), 300 * 2 ** 20);
  await expect(readText(join(dir, "gone"))).rejects.toThrow(/gone does not exist/);
  await expect(readText(dir)).rejects.toThrow(/is a folder/);
  await expect(readText(join(dir, "big"))).rejects.toThrow(/limit of 256 MB/);
});
