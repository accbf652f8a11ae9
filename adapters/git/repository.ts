import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { importCommits, type LoadTree, type MirrorCommit } from "./import.ts";
import { runGit } from "./run.ts";

const LIVE = "refs/heads/live";
const PLAIN_REF = /^refs(\/\w[\w-]*){2,}$/;

export async function initRepository(gitDir: string): Promise<void> {
  await mkdir(gitDir, { recursive: true });
  await runGit(gitDir, ["init", "--bare", "--initial-branch=live", "--object-format=sha1"]);
}

export async function readRefs(gitDir: string): Promise<Map<string, { id: string; tree: string; parents: string }>> {
  const output = await runGit(gitDir, ["for-each-ref", "--format=%(refname)\t%(objectname)\t%(tree)\t%(parent)"]);
  const rows = output
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split("\t"));
  return new Map(rows.map(([ref = "", id = "", tree = "", parents = ""]) => [ref, { id, tree, parents }]));
}

/** Adds the commits whose refs are missing, and points `live` at `liveRef`. */
export async function fillRepository(
  gitDir: string,
  commits: MirrorCommit[],
  liveRef: string | undefined,
  loadTree: LoadTree,
): Promise<void> {
  const ids = new Map([...(await readRefs(gitDir))].map(([ref, { id }]) => [ref, id]));
  const missing = firstOfEachRef(commits).filter(({ ref }) => !ids.has(ref));
  if (missing.length > 0) {
    for (const [ref, id] of await importCommits(gitDir, missing, ids, loadTree)) {
      await writeRef(gitDir, ref, id);
      ids.set(ref, id);
    }
  }

  if (liveRef === undefined) return;
  const live = ids.get(liveRef);
  if (!live) throw new Error(`The live ref ${liveRef} is not among the commits`);
  if (live !== ids.get(LIVE)) await writeRef(gitDir, LIVE, live);
}

export function firstOfEachRef(commits: MirrorCommit[]): MirrorCommit[] {
  const seen = new Set<string>();
  return commits.filter(({ ref }) => !seen.has(ref) && seen.add(ref));
}

/**
 * Git's own way takes a lock file, and nothing tells a killed writer's lock from a running one's. No lock is needed:
 * ids are deterministic, so two writers of a new ref write the same bytes, and a rename is atomic.
 */
async function writeRef(gitDir: string, ref: string, id: string): Promise<void> {
  if (!PLAIN_REF.test(ref)) throw new Error(`${JSON.stringify(ref)} is not a plain ref name`);
  const draft = join(gitDir, `tmp_ref_${randomUUID()}`);
  try {
    await mkdir(dirname(join(gitDir, ref)), { recursive: true });
    await writeFile(draft, `${id}\n`);
    await rename(draft, join(gitDir, ref));
  } finally {
    await rm(draft, { force: true });
  }
}
