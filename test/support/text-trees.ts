import type { Tree, TreeFile } from "../../core/tree.ts";

export type Files = Record<string, string | Buffer | TreeFile>;

export function treeOf(files: Files): Tree {
  return new Map(
    Object.entries(files).map(([path, file]) => [
      path,
      typeof file === "string" || Buffer.isBuffer(file) ? { content: Buffer.from(file), executable: false } : file,
    ]),
  );
}

export function executable(text: string): TreeFile {
  return { content: Buffer.from(text), executable: true };
}

export function textsOf(tree: Tree): Record<string, string> {
  return Object.fromEntries([...tree].map(([path, file]) => [path, file.content.toString()]));
}
