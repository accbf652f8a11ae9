import { z } from "zod";
import { clip, oneLine } from "../format.ts";
import type { Edit } from "../patch/edits.ts";
import type { Prediction } from "../records.ts";
import type { Look } from "./look.ts";

export const MOST_LOOKS = 6;
const MOST_EDITS = 12;
/** A longer list of names would swell the schema, and some servers refuse it. */
const MOST_NAMES = 100;

/** What a proposer says of its patch. Cases go by their numbers in the brief. */
export interface Statement {
  analysis: string;
  mechanism: string;
  title: string;
  fixes: string;
  risks: string;
  fixCases: number[];
  breakCases: number[];
  fixPercent: number | null;
  breakPercent: number | null;
}

export interface Reply extends Statement {
  look?: Look[];
  edits: Edit[];
}

export const SILENCE: Statement = {
  ...{ analysis: "", mechanism: "", title: "", fixes: "", risks: "" },
  ...{ fixCases: [], breakCases: [], fixPercent: null, breakPercent: null },
};

const text = z.string();

/** A server that enforces the schema can give no other name. From any other, a wrong one gets a better complaint. */
const oneOf = (names: string[]) => (names.length && names.length <= MOST_NAMES ? text.meta({ enum: names }) : text);

/** Strict servers want every field required, and a model on another server leaves out what it has no use for. */
const lenient = <Shape extends z.ZodRawShape>(defaults: object, shape: Shape) =>
  z.preprocess((given) => {
    if (!given || typeof given !== "object" || Array.isArray(given)) return given;
    return { ...defaults, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)) };
  }, z.object(shape));

/**
 * The fields are in the order of the work, since a model reasons by writing them. A small model leaves its edits out
 * whenever it may, so `mustEdit` has a server that enforces the schema ask for one.
 */
export function replySchema(
  files: string[],
  mechanisms: string[],
  mayLook: boolean,
  mustEdit = false,
): z.ZodType<Reply> {
  const file = oneOf(files);
  const edit = z.union([
    z.object({ action: z.literal("append"), file, text }),
    z.object({ action: z.literal("replace"), file, find: text, text }),
    z.object({ action: z.literal("create"), file: text, text }),
    z.object({ action: z.literal("delete"), file }),
  ]);
  const look = lenient(
    { path: "", text: "", line: 1 },
    { tool: z.enum(["list", "read", "search"]), path: text, text, line: z.int() },
  );
  const percent = z.number().min(0).max(100).nullable();
  return lenient(
    { ...SILENCE, ...(mayLook && { look: [], edits: [] }) },
    {
      analysis: text,
      ...(mayLook && { look: z.array(look).max(MOST_LOOKS) }),
      mechanism: oneOf(mechanisms),
      title: text,
      edits: z
        .array(edit)
        .max(MOST_EDITS)
        .meta(mustEdit && !mayLook ? { minItems: 1 } : {}),
      fixes: text,
      risks: text,
      fixCases: z.array(z.int()).max(50),
      breakCases: z.array(z.int()).max(50),
      fixPercent: percent,
      breakPercent: percent,
    },
  ) as z.ZodType<Reply>;
}

/** The reply that would have made a patch, as a model is asked to write it. */
export function replyText({ analysis, mechanism, title, ...prediction }: Statement, edits: Edit[]): string {
  const { fixes, risks, fixCases, breakCases, fixPercent, breakPercent } = prediction;
  const claims = { fixes, risks, fixCases, breakCases, fixPercent, breakPercent };
  return JSON.stringify({ analysis, mechanism, title, edits, ...claims });
}

/** `cases` gives the id behind each number of the brief. A number that is not there is dropped. */
export function predictionOf(said: Statement, cases: ReadonlyMap<number, string>): Prediction | undefined {
  const idsOf = (numbers: number[]) => {
    const ids = [...new Set(numbers.flatMap((number) => cases.get(number) ?? []))];
    return ids.length ? ids : undefined;
  };
  const prediction = {
    fixes: clip(oneLine(said.fixes), 1000),
    risks: clip(oneLine(said.risks), 1000),
    fixCases: idsOf(said.fixCases),
    breakCases: idsOf(said.breakCases),
    fixShare: said.fixPercent === null ? undefined : said.fixPercent / 100,
    breakShare: said.breakPercent === null ? undefined : said.breakPercent / 100,
  };
  return Object.values(prediction).some((value) => value !== undefined && value !== "") ? prediction : undefined;
}
