import { readFile, realpath, stat } from "node:fs/promises";
import { InputError, messageOf } from "../../core/errors.ts";
import type { Tree, TreeFile } from "../../core/tree.ts";
import { checkLimits, countedEnough } from "./limits.ts";
import { selectionOf } from "./selection.ts";
import { type FoundFile, type Skipped, walk } from "./walk.ts";

export { leftOut } from "./names.ts";

export interface ReadOptions {
  /** Globs that narrow the folder. One that spells out an ignored path, such as `dist/**`, brings it back. */
  include?: string[];
  exclude?: string[];
  /** Absolute paths of files and folders that stay out under any name, whatever `include` says. */
  never?: string[];
}

/** Reads a harness folder. `skipped` lists what a person might expect in the tree, not what is simply ignored. */
export async function readFolder(dir: string, options: ReadOptions = {}): Promise<{ tree: Tree; skipped: Skipped[] }> {
  try {
    const { files, skipped } = await list(dir, options);
    const tree = new Map<string, TreeFile>();
    for (const { path, real, executable } of files) tree.set(path, { content: await readFile(real), executable });
    return { tree, skipped };
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new InputError(
      `Cannot read the harness folder ${dir} (${messageOf(error)}). Make that path readable, or add it to harness.exclude.`,
    );
  }
}

async function list(dir: string, { include, exclude, never = [] }: ReadOptions) {
  const stats = await stat(dir).catch(() => undefined);
  if (!stats?.isDirectory()) {
    throw new InputError(
      `The harness folder ${dir} ${stats ? "is a file" : "does not exist"}. ` +
        "Set harness.path to the folder that holds the agent, relative to the config.",
    );
  }

  const selection = selectionOf(include, exclude);
  const files: FoundFile[] = [];
  const skipped: Skipped[] = [];
  let bytes = 0;
  for await (const found of walk(await realpath(dir), selection, never)) {
    if ("why" in found) {
      skipped.push(found);
      continue;
    }
    files.push(found);
    bytes += found.size;
    if (countedEnough(files.length, bytes)) break;
  }
  checkLimits(dir, files);

  if (files.length === 0) {
    throw new InputError(
      `The harness folder ${dir} has no files to version. Set harness.path to the folder that holds the agent, ` +
        "and check that .gitignore, harness.include and harness.exclude leave its files in.",
    );
  }
  for (const path of selection.unmatched(files.map((file) => file.path))) {
    skipped.push({ path, why: "this harness.include pattern matches no file that may be read" });
  }
  return { files, skipped };
}
