import { compareText, hashOf, sha256 } from "./hash.ts";

export interface TreeFile {
  content: Buffer;
  executable: boolean;
}

/** One state of a harness: regular files by their relative, slash-separated paths. */
export type Tree = ReadonlyMap<string, TreeFile>;

export type Manifest = { path: string; blob: string; executable: boolean }[];

export function manifestOf(tree: Tree): Manifest {
  return [...tree]
    .map(([path, file]) => ({ path, blob: sha256(file.content), executable: file.executable }))
    .sort((a, b) => compareText(a.path, b.path));
}

export function treeHash(tree: Tree): string {
  return hashOf(manifestOf(tree));
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The file's text, or undefined when it is not UTF-8 text. */
export function textOf(file: TreeFile): string | undefined {
  if (file.content.includes(0)) return undefined;
  try {
    return utf8.decode(file.content);
  } catch {
    return undefined;
  }
}

export function sameFile(a: TreeFile | undefined, b: TreeFile | undefined): boolean {
  return a && b ? a.executable === b.executable && a.content.equals(b.content) : a === b;
}

export function changedPaths(before: Tree, after: Tree): string[] {
  const paths = new Set([...before.keys(), ...after.keys()]);
  return [...paths].filter((path) => !sameFile(before.get(path), after.get(path))).sort(compareText);
}
