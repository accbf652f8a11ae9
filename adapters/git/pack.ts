import { runGit } from "./run.ts";

/** Each loose object takes a block of the disk. Packing takes no lock, and leaves alone what no ref names yet. */
export async function packObjects(gitDir: string): Promise<void> {
  if ((await runGit(gitDir, ["count-objects"])).startsWith("0 ")) return;
  await runGit(gitDir, ["repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index"]);
}
