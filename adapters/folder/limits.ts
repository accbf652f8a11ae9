import { dirname } from "node:path";
import { InputError } from "../../core/errors.ts";
import { grouped } from "../../core/format.ts";
import type { FoundFile } from "./walk.ts";

const MB = 1024 * 1024;
const MAX_FILES = 10_000;
export const MAX_BYTES = 200 * MB;

/** Counting goes on to twice a limit, so that the folder to blame outweighs whatever was listed before it. */
export function countedEnough(files: number, bytes: number): boolean {
  return files > 2 * MAX_FILES || bytes > 2 * MAX_BYTES;
}

export function checkLimits(dir: string, files: FoundFile[]): void {
  const refusal = (limit: string, folder: string, amount: string) =>
    new InputError(
      `The harness folder ${dir} holds more than ${limit}. Its largest folder is ${folder}, with at least ${amount}. ` +
        "List what the agent needs in harness.include, or what it does not need in harness.exclude.",
    );

  if (files.length > MAX_FILES) {
    const [folder, count] = largestFolder(files, () => 1);
    throw refusal(`${grouped(MAX_FILES)} files`, folder, `${grouped(count)} files`);
  }
  if (files.reduce((sum, file) => sum + file.size, 0) > MAX_BYTES) {
    const [folder, bytes] = largestFolder(files, (file) => file.size);
    const largest = files.reduce((a, b) => (b.size > a.size ? b : a));
    throw refusal(`${MAX_BYTES / MB} MB`, folder, `${Math.floor(bytes / MB)} MB; its largest file is ${largest.path}`);
  }
}

function largestFolder(files: FoundFile[], weightOf: (file: FoundFile) => number): [string, number] {
  const totals = new Map<string, number>();
  for (const file of files) {
    let folder = dirname(file.path);
    do {
      totals.set(folder, (totals.get(folder) ?? 0) + weightOf(file));
      folder = dirname(folder);
    } while (folder !== ".");
  }
  // `src/data` is more useful to hear than `src`, when it holds nearly all of it.
  const most = [...totals.values()].reduce((a, b) => Math.max(a, b));
  const depthOf = ([folder]: [string, number]) => folder.split("/").length;
  const [folder, weight] = [...totals]
    .filter(([, total]) => total >= 0.8 * most)
    .reduce((a, b) => ((depthOf(b) - depthOf(a) || b[1] - a[1]) > 0 ? b : a));
  return [folder === "." ? "the top level" : `${folder}/`, weight];
}
