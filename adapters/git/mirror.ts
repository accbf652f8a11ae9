import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { auditRepository } from "./audit.ts";
import type { LoadTree, MirrorCommit } from "./import.ts";
import { fillRepository, initRepository } from "./repository.ts";

export type { MirrorCommit } from "./import.ts";

export interface Mirror {
  /** Creates the repository and the missing refs, and points `live` at `liveRef`. Rewrites no other ref. */
  update(commits: MirrorCommit[], liveRef: string | undefined): Promise<void>;
  problems(commits: MirrorCommit[]): Promise<string[]>;
  /** Replaces the repository, whatever state it is in. The commits get the ids that they had. */
  rebuild(commits: MirrorCommit[], liveRef: string | undefined): Promise<void>;
}

/** The private bare repository: a view of the store for git's tools, never a source of truth. */
export function openMirror(dir: string, loadTree: LoadTree): Mirror {
  const gitDir = resolve(dir);

  /** A repository is made beside its place and renamed into it, so that nobody ever sees half of one. */
  async function install(prepare?: (draft: string) => Promise<void>): Promise<void> {
    const draft = `${gitDir}.${randomUUID()}.tmp`;
    try {
      await initRepository(draft);
      await prepare?.(draft);
      // Another process may have got there first, with a repository that is as good.
      await rename(draft, gitDir).catch(unless("ENOTEMPTY", "EEXIST"));
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }

  return {
    async update(commits, liveRef) {
      if (!existsSync(join(gitDir, "HEAD"))) await install();
      await fillRepository(gitDir, commits, liveRef, loadTree);
    },

    problems: (commits) => auditRepository(gitDir, commits, loadTree),

    async rebuild(commits, liveRef) {
      const retired = `${gitDir}.${randomUUID()}.old`;
      await install(async (draft) => {
        await fillRepository(draft, commits, liveRef, loadTree);
        await rename(gitDir, retired).catch(unless("ENOENT"));
      });
      await rm(retired, { recursive: true, force: true });
    },
  };
}

function unless(...codes: string[]) {
  return (error: NodeJS.ErrnoException) => {
    if (!codes.includes(error.code ?? "")) throw error;
  };
}
