import { closest } from "fastest-levenshtein";
import { type Tree, type TreeFile, textOf } from "../tree.ts";
import { endingOf, withEndings } from "./lines.ts";
import { pathProblem, tidyPath, treeOrClash } from "./paths.ts";
import { replaceOnce } from "./replace.ts";

export type Edit = { action: "append" | "replace" | "create" | "delete"; file: string; find?: string; text?: string };

/** Applies a model's edits in order, all or none. A problem is worded for the model, so that it can mend its reply. */
export function applyEdits(tree: Tree, edits: readonly Edit[]): { tree: Tree } | { problem: string } {
  const edited = new Map(tree);
  for (const [i, edit] of edits.entries()) {
    const problem = applyEdit(edited, edit);
    if (problem) return { problem: `Edit ${i + 1}: ${problem}` };
  }
  return treeOrClash(edited);
}

function applyEdit(tree: Map<string, TreeFile>, { action, file, find, text }: Edit): string | undefined {
  const path = tidyPath(file.trim());
  const unsafe = pathProblem(path);
  if (unsafe) return unsafe;
  const old = tree.get(path);
  const write = (content: string) => {
    tree.set(path, { content: Buffer.from(content), executable: old?.executable ?? content.startsWith("#!") });
    return undefined;
  };

  if (action === "create") {
    if (old) return `${path} already exists; use "replace" or "append" to change it.`;
    return text === undefined ? `give the content of ${path} in "text".` : write(text);
  }
  if (!old) {
    const nearest = tree.size > 0 ? ` (the nearest is ${closest(path, [...tree.keys()])})` : "";
    return `${path} does not exist${nearest}; name an existing file, or use "create" for a new one.`;
  }
  if (action === "delete") {
    if (find?.trim()) {
      return `"delete" removes all of ${path}; leave "find" out, or remove a part with "replace" and an empty "text".`;
    }
    tree.delete(path);
    return undefined;
  }

  const content = textOf(old);
  if (content === undefined) return `${path} is not a text file; leave it as it is.`;
  const ending = endingOf(content);
  if (action === "append") {
    if (!text?.trim()) return `give the lines to append to ${path} in "text".`;
    const ended = (lines: string) => (lines === "" || lines.endsWith("\n") ? lines : lines + ending);
    return write(ended(content) + ended(withEndings(text, ending)));
  }
  if (!find?.trim()) return `give the text of ${path} to be replaced in "find", or use "append" to add to its end.`;
  if (text === undefined) return `give the new text for ${path} in "text"; an empty one removes what "find" matches.`;
  const replaced = replaceOnce(content, withEndings(find, ending), withEndings(text, ending));
  if (replaced === "missing") return `"find" does not occur in ${path}; copy a short passage from the file exactly.`;
  if (replaced === "ambiguous") {
    return `"find" occurs more than once in ${path}; include more of the text around it, so that it occurs once.`;
  }
  return write(replaced.text);
}
