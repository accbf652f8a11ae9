import { stat } from "node:fs/promises";
import { basename, extname, relative, resolve } from "node:path";
import { columnKey, placeholdersIn, roleOf } from "../../core/columns.ts";
import type { Config } from "../../core/config.ts";
import { InputError } from "../../core/errors.ts";
import { compareText } from "../../core/hash.ts";
import { keepHeapTight } from "../heap.ts";
import { readText } from "../text/decode.ts";
import { withoutFence, withUnixLineEndings } from "../text/lines.ts";
import { csv } from "./csv.ts";
import { json } from "./json.ts";
import type { CaseFormat } from "./table.ts";
import { xlsx } from "./xlsx.ts";
import { yaml } from "./yaml.ts";

const FORMATS: CaseFormat[] = [csv, xlsx, json, yaml];
export const EXTENSIONS = FORMATS.flatMap((format) => format.extensions);

const LARGE_FILE = 2 ** 20;

export interface Found {
  path: string;
  isFolder: boolean;
  /** A glob found it, where others were named. */
  matched?: boolean;
  part?: string;
}

/** What a path or a glob names. `book.xlsx#Sheet` is a part of a file. */
export async function find(entry: string, dir: string): Promise<Found[]> {
  const [, book, part] = /^(.+?\.xls[xm])#(.+)$/i.exec(entry) ?? [];
  for (const path of new Set([entry, book ?? entry, entry.replaceAll("\\", "/")])) {
    const stats = await stat(resolve(dir, path)).catch(() => undefined);
    if (stats) return [{ path: resolve(dir, path), isFolder: stats.isDirectory(), ...(path === book && { part }) }];
  }
  const { glob, isDynamicPattern } = await import("tinyglobby");
  if (!isDynamicPattern(entry)) return [];
  const matches = await glob(entry, { cwd: dir, absolute: true, expandDirectories: false, onlyFiles: false });
  return (
    matches
      // Excel keeps a ~$ file beside each one that is open.
      .filter((path) => !basename(path).startsWith("~$"))
      .sort(compareText)
      .map((path) => ({ path: resolve(path), isFolder: path.endsWith("/"), matched: true }))
  );
}

/** The files that lie right in a folder and may hold cases. */
export async function filesIn(folder: string): Promise<Found[]> {
  const mayHoldCases = (path: string) => EXTENSIONS.includes(extname(path).toLowerCase()) && !/\.txt$/i.test(path);
  return (await find("*", folder)).filter(({ path, isFolder }) => !isFolder && mayHoldCases(path));
}

/** Reads a suite's files, and remembers them, so that no harness tree holds one. */
export function createReader(projectDir: string, evals: Config["evals"]) {
  const files = new Set<string>();
  const mapped = Object.values(evals.columns).flatMap((name) => [name, ...placeholdersIn(name)].map(columnKey));
  const isKnown = (column: string) =>
    roleOf(column) !== undefined || /^__expected\d/.test(column) || mapped.includes(columnKey(column));
  const nameOf = (path: string) => relative(projectDir, path);
  const text = async (path: string) => withUnixLineEndings(await readText(path, nameOf(path)));

  async function read({ path, part }: Pick<Found, "path" | "part">) {
    const name = nameOf(path);
    const format = FORMATS.find(({ extensions }) => extensions.includes(extname(path).toLowerCase()));
    if (!format) {
      throw new InputError(
        `${name} is not a kind of case file that Ratchet reads (${EXTENSIONS.join(", ")}). Save it as one of those, or leave it out of evals.cases.`,
      );
    }
    files.add(path);
    if (((await stat(path).catch(() => undefined))?.size ?? 0) > LARGE_FILE) await keepHeapTight();
    return format.read({ path, name, part, isKnown, text: async () => withoutFence(await text(path)) });
  }

  return { evals, files, nameOf, text, read };
}

export type Reader = ReturnType<typeof createReader>;
