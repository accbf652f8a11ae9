import { z } from "@hono/zod-openapi";

/** To a command `-` is stdin or stdout, and those are the caller's own. */
export const path = (description: string) =>
  z
    .string()
    .refine((given) => given !== "" && given !== "-" && !given.includes("\0"), "Give a path")
    .describe(description);

export const config = path("The project's config. Default: ratchet.yaml.").default("ratchet.yaml");
