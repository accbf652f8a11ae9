import { sha256 } from "../../core/hash.ts";
import type { Tree } from "../../core/tree.ts";
import { runGit } from "./run.ts";

export interface MirrorCommit {
  /** Such as `refs/tags/v2`, `refs/patches/p3` or `refs/bases/HASH`. */
  ref: string;
  /** The `treeHash` of its files. */
  tree: string;
  /** The ref of an earlier entry. */
  parent?: string;
  message: string;
  /** An ISO time. */
  at: string;
}

export type LoadTree = (hash: string) => Promise<Tree>;

const BRANCH = "refs/heads/import";

/** Writes the commits' objects with one `git fast-import` and returns their ids by ref. Writes no ref. */
export async function importCommits(
  gitDir: string,
  commits: MirrorCommit[],
  existing: ReadonlyMap<string, string>,
  loadTree: LoadTree,
): Promise<Map<string, string>> {
  const stream: Buffer[] = [];
  const write = (text: string) => stream.push(Buffer.from(text));
  const writeData = (content: Buffer) =>
    stream.push(Buffer.from(`data ${content.length}\n`), content, Buffer.from("\n"));
  const marks = new Map<string, string>();
  const newMark = (key: string) => marks.set(key, `:${marks.size + 1}`).get(key);

  for (const commit of commits) {
    const parent = commit.parent && (existing.get(commit.parent) ?? marks.get(commit.parent));
    if (commit.parent && !parent) throw new Error(`The parent of ${commit.ref} is not an earlier entry`);

    let files = "";
    for (const [path, { content, executable }] of await loadTree(commit.tree)) {
      const blob = sha256(content);
      if (!marks.has(blob)) {
        write(`blob\nmark ${newMark(blob)}\n`);
        writeData(content);
      }
      files += `M ${executable ? "100755" : "100644"} ${marks.get(blob)} ${quoted(path)}\n`;
    }

    const mark = newMark(commit.ref);
    const signature = `Ratchet <ratchet@localhost> ${Math.floor(Date.parse(commit.at) / 1000)} +0000`;
    write(`commit ${BRANCH}\nmark ${mark}\nauthor ${signature}\ncommitter ${signature}\n`);
    // Git allows any byte in a message but NUL.
    writeData(Buffer.from(commit.message.replaceAll("\0", "\uFFFD").replace(/\n?$/, "\n")));
    write(`${parent ? `from ${parent}\n` : ""}deleteall\n${files}\n`);
    // A branch that ends up reset to nothing is never written.
    write(`reset ${BRANCH}\n\nget-mark ${mark}\n`);
  }
  write("done\n");

  const ids = (await runGit(gitDir, ["fast-import", "--quiet", "--done"], Buffer.concat(stream))).split("\n");
  return new Map(commits.map((commit, index) => [commit.ref, ids[index] as string]));
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
