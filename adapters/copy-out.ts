import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, RatchetError } from "../core/errors.ts";

/** Gives the user a new copy of a file of the package. A plain copy out of a read-only install would be read-only too. */
export async function copyOut(from: string, to: string): Promise<void> {
  const [content, { mode }] = [await readFile(from), await stat(from)];
  try {
    await mkdir(dirname(to), { recursive: true });
    await writeFile(to, content, { flag: "wx", mode: mode & 0o100 ? 0o777 : 0o666 });
  } catch (error) {
    throw new RatchetError(`${to} cannot be written: ${messageOf(error)}. Use a folder that you may write to.`);
  }
}
