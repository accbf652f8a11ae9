import { type Language, languageOf } from "../../core/check/language.ts";
import { changedPaths, type Tree, type TreeFile, textOf } from "../../core/tree.ts";
import { pythonFault, shellFault } from "./interpreters.ts";
import { type Fault, javascriptFault, jsonFault, jsonLinesFault, yamlFault } from "./libraries.ts";

const PARSERS: Record<Language, (text: string, path: string) => Fault | undefined | Promise<Fault | undefined>> = {
  json: jsonFault,
  jsonl: jsonLinesFault,
  yaml: yamlFault,
  javascript: javascriptFault,
  python: pythonFault,
  shell: shellFault,
};

/** The first changed file that the patch leaves unparsable. Nothing in the files is run. */
export async function syntaxProblem(before: Tree, after: Tree): Promise<string | undefined> {
  for (const path of changedPaths(before, after)) {
    const file = after.get(path);
    const fault = await faultIn(path, file);
    if (!file || !fault) continue;
    // A template, or a dialect that the parser does not know, is not the patch's doing, also under a new name.
    const origin = before.has(path) ? path : [...before].find(([, old]) => old.content.equals(file.content))?.[0];
    if (origin && (await faultIn(origin, before.get(origin)))) continue;
    return `${path} does not parse at line ${fault.line} (${fault.message.replace(/\.$/, "")}); fix its syntax.`;
  }
  return undefined;
}

async function faultIn(path: string, file: TreeFile | undefined): Promise<Fault | undefined> {
  const text = file && textOf(file)?.replace(/^\uFEFF/, "");
  if (text === undefined) return undefined;
  const language = languageOf(path, text);
  return language && PARSERS[language](text, path);
}
