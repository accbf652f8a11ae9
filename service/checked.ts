import type { z } from "zod";
import { InputError } from "../core/errors.ts";
import { clip } from "../core/format.ts";

/** Parses what a caller sent. `subject` begins the error's message. */
export function checkedFields<Schema extends z.ZodObject>(
  schema: Schema,
  value: unknown,
  subject: string,
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => clip(`${path.length ? `${path.join(".")}: ` : ""}${message}`, 200));
  const fields = Object.keys(schema.shape).join(", ") || "no field";
  throw new InputError(`${subject} is wrong. ${problems.join("; ")}. It takes ${fields}.`);
}
