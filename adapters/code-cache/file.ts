import { hash } from "node:crypto";
import { accessSync, constants, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { writeWhole } from "../write-whole.ts";

/** V8's compiled code, by the name of its chunk. */
export type Code = Map<string, Buffer>;

/** V8 does not check what it is given, and a damaged file would crash it. */
const checksum = (bytes: Buffer) => hash("sha1", bytes);
const CHECKSUM_LENGTH = 40;

/** Undefined when the file is missing, damaged, or another user's: what it holds gets run. */
export function readCode(file: string): Code | undefined {
  try {
    if (process.getuid && statSync(file).uid !== process.getuid()) return undefined;
    const bytes = readFileSync(file);
    const body = bytes.subarray(CHECKSUM_LENGTH);
    if (bytes.toString("latin1", 0, CHECKSUM_LENGTH) !== checksum(body)) return undefined;
    let end = body.indexOf("\n") + 1;
    const sizes = JSON.parse(body.toString("utf8", 0, end)) as [string, number][];
    return new Map(
      sizes.map(([name, size]) => {
        end += size;
        return [name, body.subarray(end - size, end)];
      }),
    );
  } catch {
    return undefined;
  }
}

/** A cache that cannot be written only costs time, so this never fails. */
export function keepCode(file: string, make: () => Code): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
    const code = make();
    const sizes = JSON.stringify([...code].map(([name, { length }]) => [name, length]));
    const body = Buffer.concat([Buffer.from(`${sizes}\n`), ...code.values()]);
    writeWhole(file, Buffer.concat([Buffer.from(checksum(body)), body]), 0o600);
  } catch {}
}
