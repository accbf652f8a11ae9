import type { Document } from "yaml";

/** Pretty errors quote the line, which may hold a key. */
export const QUIET = { merge: true, prettyErrors: false, logLevel: "error" } as const;

const QUOTE_IT = "Put a value in quotes when it holds ': ' or ' #', or starts with one of * & ! { [ @ %.";
const FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  DUPLICATE_KEY: "Keep one of the two.",
  RESOURCE_EXHAUSTION: "It is nested too deeply; flatten it.",
  MULTIPLE_DOCS: "Remove the --- line.",
  BAD_DQ_ESCAPE: "Use single quotes around text with backslashes.",
};

export const STRAY_ALIAS = `YAML reads the * here as a reference. ${QUOTE_IT}`;
export const BARE_PLACEHOLDER =
  'YAML reads {{…}} at the start of a value as a block. Put the value in quotes: "{{column}}".';

/** Text copied from a web page has no-break spaces in its indentation and after its keys. */
export function tidyYaml(text: string): string {
  if (!text.includes("\u00a0")) return text;
  return text.replace(/^[ \u00a0]*(?:-[ \u00a0]+)?(?:\w+:[ \u00a0]*)?/gm, (start) => start.replaceAll("\u00a0", " "));
}

/** The first thing wrong with a document, and its fix. */
export function faultIn({ errors, warnings }: Document): { offset: number; message: string } | undefined {
  const error = errors[0] ?? warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (!error) return undefined;
  const cause = error.code === "MULTIPLE_DOCS" ? "it holds several documents" : error.message.slice(0, 120);
  const fix = FIXES[error.code] ?? `Check the indentation. ${QUOTE_IT}`;
  return { offset: error.pos[0], message: `this is not valid YAML (${cause}). ${fix}` };
}
