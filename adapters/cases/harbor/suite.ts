import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { CaseRow } from "../../../core/case.ts";
import { InputError } from "../../../core/errors.ts";
import { count } from "../../../core/format.ts";
import { compareText } from "../../../core/hash.ts";
import type { Reader } from "../reader.ts";

const DEEPEST = 5;
const TASKS_NAMED = 20;

/** The tasks that a folder is or holds. One that has lost its task.toml is among them, so that it is not dropped in silence. */
export async function tasksIn(folder: string): Promise<string[]> {
  if (existsSync(join(folder, "task.toml"))) return [folder];
  const options = { cwd: folder, deep: DEEPEST, ignore: ["**/node_modules/**"] };
  const { glob } = await import("tinyglobby");
  const marks = await glob(["**/task.toml", "**/instruction.md"], options);
  const isMark = (path: string) => path.endsWith("task.toml") || existsSync(join(dirname(path), "tests/test.sh"));
  const found = new Set(
    marks
      .map((path) => resolve(folder, path))
      .filter(isMark)
      .map(dirname),
  );
  const isInner = (path: string): boolean => path !== folder && (found.has(dirname(path)) || isInner(dirname(path)));
  return [...found].filter((path) => !isInner(path)).sort(compareText);
}

/** Reads each task once, however many entries name it. */
export function taskReader(projectDir: string, { nameOf }: Reader, isLeftOut: (path: string) => boolean) {
  const folders = new Set<string>();
  const unsupported: [task: string, why: string][] = [];
  return {
    /** Those that were left out too: no harness may hold any of them. */
    folders,
    /** Undefined when the folder holds no task. */
    async read(folder: string): Promise<CaseRow[] | undefined> {
      const paths = await tasksIn(folder);
      if (paths.length === 0) return undefined;
      const { readTask } = await import("./task.ts");
      const rows: CaseRow[] = [];
      for (const path of paths.filter((each) => !folders.has(each))) {
        folders.add(path);
        if (isLeftOut(path)) continue;
        const read = await readTask({ path, name: nameOf(path), projectDir });
        if (typeof read === "string") unsupported.push([nameOf(path) || ".", read]);
        else rows.push(read);
      }
      return rows;
    },
    /** All at once, since a public suite may have many. */
    refuseUnsupported(): void {
      const [first] = unsupported;
      if (!first) return;
      const named = unsupported.slice(0, TASKS_NAMED).map(([task, why]) => `${task}: ${why}`);
      throw new InputError(
        `${named.join("; ")}${unsupported.length > named.length ? "; …" : ""}. Ratchet does not support that, so it cannot run ` +
          `${count(unsupported.length, "task")}. Leave a task out with an entry such as ${JSON.stringify(`!${first[0]}`)} in evals.cases.`,
      );
    },
  };
}
