export type Language = "json" | "jsonl" | "yaml" | "javascript" | "python" | "shell";

const EXTENSIONS: [Language, RegExp][] = [
  ["json", /\.json$/i],
  ["jsonl", /\.(jsonl|ndjson)$/i],
  ["yaml", /\.ya?ml$/i],
  ["javascript", /\.([cm]?[jt]s|[jt]sx)$/i],
  ["python", /\.py[iw]?$/i],
  ["shell", /\.(ba|z|k)?sh$/i],
];

const INTERPRETERS: [Language, RegExp][] = [
  ["javascript", /^node(js)?$/],
  ["python", /^python[\d.]*$/],
  ["shell", /^(ba|da|z|k)?sh$/],
];

/** The name of the program that the `#!` line asks for. */
export function interpreterOf(text: string): string | undefined {
  const words = /^#!(.*)/.exec(text)?.[1]?.trim().split(/\s+/) ?? [];
  return words.map((word) => word.replace(/.*\//, "")).find((word) => word !== "env" && !/^-|=/.test(word));
}

/** TypeScript counts as JavaScript. Prose, and whatever else is not known, has no language. */
export function languageOf(path: string, text: string): Language | undefined {
  const interpreter = interpreterOf(text);
  const byName = EXTENSIONS.find(([, pattern]) => pattern.test(path))?.[0];
  if (interpreter === undefined || (byName && byName !== "shell")) return byName;
  return INTERPRETERS.find(([, pattern]) => pattern.test(interpreter))?.[0];
}
