import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { InputError, messageOf } from "../../../core/errors.ts";
import { grouped } from "../../../core/format.ts";
import { EMPTY_FOLDER } from "../../../core/task.ts";
import type { Tree, TreeFile } from "../../../core/tree.ts";
import { leadsToPrivate } from "../../folder/forbidden.ts";
import { liesIn } from "../../folder/names.ts";

const MOST_FILES = 50_000;
const MOST_MB = 1024;
const MOST_FILE_MB = 500;
const CLUTTER = [".DS_Store", "__pycache__"];
/** Saved on Windows, these would not start. Any other file may be meant to have its line endings. */
const SCRIPTS = ["tests/test.sh", "solution/solve.sh"];

export interface TaskFolder {
  path: string;
  /** As messages name it. */
  name: string;
  projectDir: string;
}

const asUnix = (script: Buffer) =>
  /^(\xef\xbb\xbf|[^\n]*\r\n)/.test(script.toString("latin1", 0, 4096))
    ? Buffer.from(script.toString("latin1").replace(/^\xef\xbb\xbf|\r(?=\n)/g, ""), "latin1")
    : script;

/** One of a task's folders, such as `tests`. It is empty if there is none. A link is read as what it leads to. */
export async function readPart(task: TaskFolder, part: string): Promise<Tree> {
  const tree = new Map<string, TreeFile>();
  const refusal = (path: string, why: string) => new InputError(`${join(task.name, part, path)} ${why}.`);
  let bytes = 0;

  async function visit(path: string, isLink: boolean, entered: string[]): Promise<void> {
    const full = join(task.path, part, path);
    const stats = await stat(full);
    const real = isLink || stats.isDirectory() ? await realpath(full) : full;
    if (isLink && !(await mayFollow(task, full, real, entered)))
      throw refusal(path, "links out of the project, to a private file or to its own folder. Replace it with a copy");
    if (stats.isDirectory()) {
      const entries = (await readdir(full, { withFileTypes: true })).filter(({ name }) => !CLUTTER.includes(name));
      if (path && !entries.length) tree.set(`${path}/${EMPTY_FOLDER}`, { content: Buffer.alloc(0), executable: false });
      for (const each of entries) await visit(posix.join(path, each.name), each.isSymbolicLink(), [...entered, real]);
      return;
    }
    if (!stats.isFile() || !path) throw refusal(path, `is not a ${path ? "regular file" : "folder"}. Remove it`);
    bytes += stats.size;
    if (tree.size >= MOST_FILES || bytes > MOST_MB * 2 ** 20 || stats.size > MOST_FILE_MB * 2 ** 20) {
      const limits = `${grouped(MOST_FILES)} files, ${MOST_MB} MB, and ${MOST_FILE_MB} MB a file`;
      throw refusal(path, `takes its folder past the limits (${limits}). Put large data into the task's image`);
    }
    const content = await readFile(full);
    const isScript = SCRIPTS.includes(`${part}/${path}`);
    tree.set(path, { content: isScript ? asUnix(content) : content, executable: isScript || (stats.mode & 0o100) > 0 });
  }

  const entry = (await readdir(task.path, { withFileTypes: true })).find(({ name }) => name === part);
  if (!entry) return tree;
  await visit("", entry.isSymbolicLink(), []).catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    throw refusal("", `cannot be read (${messageOf(error)}). Look for a broken link, and check the permissions`);
  });
  return tree;
}

/** Tasks may share a file by linking to it, but a downloaded one must not take the user's keys into its container. */
async function mayFollow(task: TaskFolder, link: string, target: string, entered: string[]): Promise<boolean> {
  if (entered.some((folder) => liesIn(folder, target))) return false;
  const [own, project] = [await realpath(task.path), await realpath(task.projectDir)];
  return liesIn(target, own) || (liesIn(target, project) && !(await leadsToPrivate(project, link)));
}
