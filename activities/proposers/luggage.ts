import { existsSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { basename, isAbsolute, join, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { forbiddenFiles, leadsToPrivate } from "../../adapters/folder/forbidden.ts";
import { liesIn } from "../../adapters/folder/names.ts";
import { isFile, isOwnFile, scriptsNamedIn, withTheirImports } from "../../adapters/graders/script-search.ts";
import { isExecutable, onPath } from "../../adapters/programs/on-path.ts";
import type { Project } from "../../adapters/project.ts";
import { copiedCases } from "../../core/check/copied.ts";
import { InputError } from "../../core/errors.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import { type Tree, type TreeFile, textOf } from "../../core/tree.ts";
import { anchored } from "./anchor.ts";

/** Stands for the config's folder in an isolating sandbox. */
export const PROJECT_INSIDE = "/project";
/** Holds, by their whole paths, the files from outside that folder. */
const ELSEWHERE = ".elsewhere";
const MOST_FILES = 5000;
const MOST_MB = 100;

type Place = Pick<Project, "dir" | "configFile" | "stateDir">;

async function guardOf(project: Place, { config, caseFiles, graderFiles = [] }: Snapshot) {
  const never = [project.configFile, project.stateDir, ...caseFiles, ...graderFiles, config.recording?.file ?? []];
  const isForbidden = await forbiddenFiles(never.flat().map((path) => resolve(project.dir, path)));
  const root = await realpath(project.dir);
  return async (file: string) =>
    (await isForbidden(await realpath(file), await stat(file, { bigint: true }))) || leadsToPrivate(root, file);
}

const refusal = (setting: string, name: string) =>
  new InputError(
    `${setting} names ${name}, which a proposer may not see: the cases, the graders, the config, the store and .env are kept from it. Take it out.`,
  );

async function listed(dir: string, pattern: string, isKeptBack: (file: string) => Promise<boolean>): Promise<string[]> {
  const exact = resolve(dir, pattern);
  const options = { absolute: true, dot: true, ignore: ["**/{node_modules,.git,.ratchet,.venv,__pycache__}/**"] };
  const found = isFile(exact)
    ? [exact]
    : await glob(existsSync(exact) ? "**" : pattern, { ...options, cwd: existsSync(exact) ? exact : dir });
  if (found.length === 0)
    throw new InputError(`proposer.files names ${pattern}, which matches no file. It is relative to the config.`);
  if (found.length > MOST_FILES) throw tooMuch();
  const allowed: string[] = [];
  for (const file of found) if (!(await isKeptBack(file))) allowed.push(file);
  if (allowed.length === 0) throw refusal("proposer.files", pattern);
  return allowed;
}

const tooMuch = () =>
  new InputError(`proposer.files is over the limit of ${MOST_FILES} files or ${MOST_MB} MB. Name fewer.`);

/** A copy of a case file, or a log of results, gives the holdout away as surely as the file itself. */
function refuseHeldOut(files: Tree, { cases }: Snapshot): void {
  const heldOut = cases.filter(({ split }) => split !== "train");
  const tells = (after: Tree) => copiedCases({ before: new Map(), after, cases: heldOut }).reason;
  const [path] = (tells(files) && [...files].find((entry) => tells(new Map([entry])))) || [];
  if (path)
    throw new InputError(
      `proposer.files brings ${path}, which holds text of a held-out case, and a proposer may not see that. Leave the file out, or take the text out of it.`,
    );
}

/** What goes into an isolating sandbox with the command: its scripts and what they import, `proposer.files`, and programs. */
export async function luggageOf(project: Place, snapshot: Snapshot, written: string, tree: Tree) {
  const { dir } = project;
  const isKeptBack = await guardOf(project, snapshot);
  const pathOf = (file: string) => (liesIn(file, dir) ? relative(dir, file) : join(ELSEWHERE, file));
  const scripts = new Set(scriptsNamedIn(written, dir).filter((file) => !tree.has(relative(dir, file))));
  const [named, programs] = [new Set<string>(), new Set<string>()];

  const command = anchored(written, { dir, harness: snapshot.config.harness.path, tree }, (file) => {
    const isInstalled = liesIn(file, dir) && /\/(\.?venv|env|node_modules)\/\.?bin\//.test(file);
    // The project's own virtualenv and node_modules are on the sandbox's PATH.
    if (isInstalled) return basename(file);
    if (!liesIn(file, dir) && !(scripts.has(file) && isOwnFile(dir, file))) {
      if (isExecutable(file) || file.includes("/node_modules/")) programs.add(file);
      return file;
    }
    named.add(file);
    return join(PROJECT_INSIDE, pathOf(file));
  });
  for (const file of named) if (await isKeptBack(file)) throw refusal("proposer.command", relative(dir, file));

  let bytes = 0;
  async function read(files: Iterable<string>): Promise<Tree> {
    const found = new Map<string, TreeFile>();
    for (const file of new Set(files)) {
      if (await isKeptBack(file)) continue;
      const { size, mode } = await stat(file);
      bytes += size;
      if (found.size >= MOST_FILES || bytes > MOST_MB * 1e6) throw tooMuch();
      found.set(pathOf(file), { content: await readFile(file), executable: (mode & 0o100) > 0 });
    }
    return found;
  }
  const own = await read([...named, ...withTheirImports([...scripts], dir)]);
  const patterns = snapshot.config.proposer.files ?? [];
  const extra = await read((await Promise.all(patterns.map((each) => listed(dir, each, isKeptBack)))).flat());
  refuseHeldOut(new Map([...extra].filter(([path]) => !own.has(path))), snapshot);

  // A script may start a coding agent, so any word of it may be a program's name.
  const words = [written, ...[...own.values()].map((file) => textOf(file) ?? "")].join(" ").match(/[\w./-]{2,200}/g);
  for (const word of [...new Set(words)].slice(0, MOST_FILES)) {
    const program = word.includes("/") ? undefined : onPath(word);
    if (program || (isAbsolute(word) && word.includes("/bin/") && isExecutable(word))) programs.add(program ?? word);
  }
  const shown: string[] = [];
  for (const program of programs) if (!(await isKeptBack(program))) shown.push(program);
  return { command, files: new Map([...own, ...extra]) as Tree, programs: shown };
}
