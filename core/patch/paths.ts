import type { Tree } from "../tree.ts";

/** Without `./`, doubled or trailing slashes. A leading slash and `..` stay, for `pathProblem` to see. */
export function tidyPath(path: string): string {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  return (path.startsWith("/") ? "/" : "") + parts.join("/");
}

/** Why no patch may name this path, if so. */
export function pathProblem(path: string): string | undefined {
  const parts = path.toLowerCase().split(/[/\\]/);
  if (path === "" || path.includes("\0")) return `${JSON.stringify(path)} is no file name; name a file of the harness.`;
  if (/^([/\\]|[a-z]:[/\\])/i.test(path) || parts.includes("..")) {
    return `${path} is absolute or leaves the harness folder; give a path relative to that folder, without "..".`;
  }
  if (parts.includes(".git")) return `${path} belongs to git, not to the harness; leave it out.`;
  return undefined;
}

/** Each file that stands where another file needs a folder. */
export function folderClashes(tree: Tree): { file: string; inside: string }[] {
  return [...tree.keys()].flatMap((inside) =>
    [...inside.matchAll(/\//g)]
      .map((slash) => ({ file: inside.slice(0, slash.index), inside }))
      .filter(({ file }) => tree.has(file)),
  );
}

export function treeOrClash(tree: Tree): { tree: Tree } | { problem: string } {
  const [clash] = folderClashes(tree);
  return clash
    ? { problem: `${clash.file} would be both a file and the folder of ${clash.inside}; rename one.` }
    : { tree };
}
