import { z } from "zod";
import { clip, oneLine } from "../format.ts";
import { BLAMES, COMPONENTS } from "../records.ts";
import { filesToLookAt } from "./files.ts";
import type { Finding, Material } from "./findings.ts";
import { findQuote } from "./quotes.ts";

const MOST_QUOTES = 6;

const Quotes = z
  .array(z.object({ failure: z.int(), quote: z.string() }))
  .min(1)
  .max(MOST_QUOTES);

/** Evidence comes first, so that a model has read it out before it names a cause. */
const Diagnosed = z.object({
  evidence: Quotes,
  cause: z.string(),
  title: z.string(),
  component: z.enum(COMPONENTS),
  blame: z.enum(BLAMES),
  also: z.array(z.int()).max(24),
  files: z.array(z.string()).max(5),
  sameAs: z.string(),
});

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** A strict provider wants every field required. A model that is held to no schema may leave the lesser ones out. */
function filledIn(reply: unknown): unknown {
  if (!isObject(reply) || !Array.isArray(reply.weaknesses)) return reply;
  const fill = (given: unknown) =>
    isObject(given)
      ? { ...given, also: given.also ?? [], files: given.files ?? [], sameAs: given.sameAs ?? "" }
      : given;
  return { weaknesses: reply.weaknesses.map(fill) };
}

/**
 * A small model gives each failure a weakness of its own. `grouped` has a server that enforces the schema hold it to
 * two weaknesses of several failures each; a reply from any other server is taken as it comes.
 */
export function diagnosisSchema(mostWeaknesses: number, grouped = false) {
  const each = grouped ? Diagnosed.extend({ evidence: Quotes.meta({ minItems: 2, maxItems: 3 }) }) : Diagnosed;
  const weaknesses = z.array(each).min(1).max(mostWeaknesses);
  return z.preprocess(filledIn, z.object({ weaknesses: grouped ? weaknesses.meta({ maxItems: 2 }) : weaknesses }));
}

export type Diagnosis = z.output<ReturnType<typeof diagnosisSchema>>;

/** A model may give one weakness twice, each time with other failures. */
function distinct(weaknesses: Diagnosis["weaknesses"]): Diagnosis["weaknesses"] {
  const found = new Map<string, Diagnosis["weaknesses"][number]>();
  for (const each of weaknesses) {
    const key = oneLine(`${each.blame} ${each.component} ${each.title} ${each.cause}`).toLowerCase();
    const first = found.get(key);
    if (!first) found.set(key, each);
    else
      found.set(key, {
        ...first,
        evidence: [...first.evidence, ...each.evidence],
        also: [...first.also, ...each.also],
      });
  }
  return [...found.values()];
}

/** A quote that is not in its trace is dropped, and so is a weakness that has no other. */
export function verified({ weaknesses }: Diagnosis, { shown, storyOf, files }: Material): Finding[] {
  return distinct(weaknesses).flatMap(({ component, blame, ...claimed }): Finding[] => {
    const quoted = claimed.evidence.flatMap(({ failure: number, quote }) => {
      const failure = shown[number - 1];
      const found = failure && findQuote(quote, storyOf(failure));
      return failure && found ? [{ failure, found }] : [];
    });
    if (quoted.length === 0) return [];
    const named = claimed.also.flatMap((number) => shown[number - 1] ?? []);
    const members = [...new Set([...quoted.map(({ failure }) => failure), ...named])];
    const cause = clip(claimed.cause.trim(), 1000);
    return [
      {
        title: clip(oneLine(claimed.title) || oneLine(cause) || "Untitled", 120),
        cause,
        component,
        blame,
        files: blame === "harness" ? filesToLookAt(files, claimed.files, component, members.map(storyOf)) : [],
        evidence: [...new Map(quoted.map(({ found }) => [JSON.stringify(found), found])).values()],
        members,
        read: members.length,
        sameAs: claimed.sameAs.trim().toLowerCase() || undefined,
      },
    ];
  });
}
