import { changedPaths, type Tree, textOf } from "../tree.ts";
import { type Language, languageOf } from "./language.ts";
import { endlessJavaScriptLoops } from "./loops-javascript.ts";
import { endlessPythonLoops } from "./loops-python.ts";
import { endlessShellLoops } from "./loops-shell.ts";
import type { Rule } from "./rule.ts";

/** Each gives the line numbers of the loops that have a constant condition and no way out in their body. */
const FINDERS: Partial<Record<Language, (text: string, path: string) => number[]>> = {
  javascript: endlessJavaScriptLoops,
  python: endlessPythonLoops,
  shell: endlessShellLoops,
};

export const noEndlessLoop: Rule = ({ before, after }) => {
  const files = changedPaths(before, after).map((path) => ({
    path,
    old: loopsIn(before, path),
    now: loopsIn(after, path),
  }));
  // Counted over the whole patch, so a server's main loop may be edited or moved to another file.
  if (files.reduce((gained, { old, now }) => gained + now.length - old.length, 0) <= 0) return undefined;
  const file = files.find(({ old, now }) => now.length > old.length);
  const where = file?.now.length === 1 ? `line ${file.now[0]}` : `one of lines ${file?.now.join(", ")}`;
  return `${file?.path} has a new unbounded loop at ${where}; give it a limit, or a way out such as a break.`;
};

function loopsIn(tree: Tree, path: string): number[] {
  const file = tree.get(path);
  const text = (file && textOf(file)) ?? "";
  const language = languageOf(path, text);
  return (language && FINDERS[language]?.(text, path)) ?? [];
}
