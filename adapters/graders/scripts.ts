import { readFile, stat } from "node:fs/promises";
import { relative, resolve } from "node:path";
import type { CaseRow } from "../../core/case.ts";
import { kindOf } from "../../core/config/grader-kind.ts";
import type { Config } from "../../core/config.ts";
import { InputError, messageOf } from "../../core/errors.ts";
import type { Tree, TreeFile } from "../../core/tree.ts";
import { liesIn } from "../folder/names.ts";
import { importedBy, isOwnFile, scriptsNamedIn, withTheirImports } from "./script-search.ts";
import { fileReference } from "./value-files.ts";

const MOST_FILES = 5000;
const MOST_MB = 100;

function gradingScripts(dir: string, { evals }: Config, rows: CaseRow[]) {
  const [commands, files] = [new Set(evals.driver ? [evals.driver] : []), new Set<string>()];
  const inline = new Map<string, "javascript" | "python">();
  for (const graders of [evals.grade, ...rows.map(({ assert = [] }) => assert)]) {
    for (const grader of graders) {
      const kind = kindOf(grader);
      if (kind === "command") commands.add(grader.value ?? "");
      if (kind !== "javascript" && kind !== "python") continue;
      const file = fileReference(grader.value);
      if (file) files.add(resolve(dir, file.path));
      else inline.set(grader.value ?? "", kind);
    }
  }
  return {
    run: [...files, ...[...commands].flatMap((command) => scriptsNamedIn(command, dir))],
    imported: [...inline].flatMap(([code, kind]) => importedBy(code, kind, dir)).filter((file) => isOwnFile(dir, file)),
  };
}

async function listedFiles(dir: string, patterns: string[] = []): Promise<string[]> {
  const files: string[][] = [];
  for (const pattern of patterns) {
    const { glob } = await import("tinyglobby");
    const found = await glob(pattern, { cwd: dir, absolute: true, ignore: ["**/node_modules/**"] });
    files.push(found.filter((file) => isOwnFile(dir, file)));
    if (!files.at(-1)?.length)
      throw new InputError(`evals.files names ${pattern}, which matches no file. It is relative to the config.`);
  }
  return files.flat();
}

async function treeOf(dir: string, files: Set<string>): Promise<Tree> {
  const tree = new Map<string, TreeFile>();
  let bytes = 0;
  for (const file of files) {
    const { size, mode } = await stat(file);
    bytes += size;
    if (files.size > MOST_FILES || bytes > MOST_MB * 1e6) {
      throw new InputError(
        `The files of the graders, the driver and the hooks are over the limit of ${MOST_FILES} files or ${MOST_MB} MB. Narrow evals.files.`,
      );
    }
    tree.set(relative(dir, file), { content: await readFile(file), executable: (mode & 0o100) > 0 });
  }
  return tree;
}

async function findScripts(dir: string, config: Config, rows: CaseRow[]) {
  const { beforeEach, afterEach, files } = config.evals;
  const { run, imported } = gradingScripts(dir, config, rows);
  const grading = [...run, ...(await listedFiles(dir, files))];
  const named = [
    ...grading,
    ...imported,
    ...[beforeEach, afterEach].flatMap((hook) => (hook ? scriptsNamedIn(hook, dir) : [])),
  ];
  if (named.length === 0) return { tree: new Map(), withheld: [] };

  const harnessDir = resolve(dir, config.harness.path);
  const agents = withTheirImports(scriptsNamedIn(config.harness.command, harnessDir), harnessDir);
  const shared = grading.find((file) => agents.has(file));
  if (shared) {
    throw new InputError(
      `${relative(dir, shared)} is used both by harness.command and for grading, and the harness must never see or change how it is graded. Move the grading into a file of its own, or take this one out of evals.files.`,
    );
  }
  // What a script imports from the agent stays with the agent. So does all of it, when the agent's code is not found.
  const inside = named.filter((file) => liesIn(file, harnessDir));
  const helpers = agents.size > 0 ? withTheirImports(inside, dir) : [];
  const withheld = [...new Set([...named, ...helpers])].filter((file) => !agents.has(file));
  return {
    tree: await treeOf(dir, withTheirImports(named, dir)),
    withheld: withheld.map((file) => relative(dir, file)),
  };
}

/** The files of the graders, the driver and the hooks, and which of them no harness tree may hold. */
export function readScripts(dir: string, config: Config, rows: CaseRow[]): Promise<{ tree: Tree; withheld: string[] }> {
  return findScripts(dir, config, rows).catch((error: unknown) => {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new InputError(
      `A file of a grader, the driver or a hook cannot be read (${messageOf(error)}). Make it readable.`,
    );
  });
}
