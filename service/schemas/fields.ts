import { z } from "@hono/zod-openapi";

// An answer's schema names the fields that a client can rely on. It is not closed, so an answer may hold more.

/** `.nullable()` on a named schema would make the name itself nullable in the document. */
export const orNull = <Schema extends z.ZodType>(schema: Schema) => z.union([schema, z.null()]);

export const texts = z.array(z.string());
export const maybeText = z.string().nullable();
export const instant = z.iso.datetime();

export const ref = (description: string) =>
  z
    .string()
    .regex(/^[ -~]{1,100}$/, "Give an id, such as v2 or p3")
    .describe(description);
export const note = (description: string) => z.string().trim().min(1).max(10_000).optional().describe(description);

export const Problem = z
  .object({ message: z.string(), exitCode: z.int().describe("What the command would exit with.") })
  .openapi("Problem");

export const Failure = z.object({ error: Problem }).openapi("Failure");
