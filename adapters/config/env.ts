import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { InputError, messageOf } from "../../core/errors.ts";
import { decodeText } from "../text/decode.ts";

/** The `.env` beside the config, under the process's own variables. It leaves `process.env` as it is. */
export function readEnv(projectDir: string): NodeJS.ProcessEnv {
  const file = join(projectDir, ".env");
  return { ...parse(decodeText(readIfFile(file), file)), ...process.env };
}

function readIfFile(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    // A folder named .env is a Python virtual environment.
    if (["ENOENT", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return Buffer.alloc(0);
    throw new InputError(`${file} cannot be read (${messageOf(error)}). Check its permissions.`);
  }
}
