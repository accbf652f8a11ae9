import { tmpdir } from "node:os";
import { simpleGit } from "simple-git";
import { messageOf, RatchetError } from "../../core/errors.ts";

/** Git ran and failed. */
export class GitFailure extends RatchetError {
  readonly output: string;

  constructor(gitDir: string, output: string) {
    super(
      `Git failed on Ratchet's private repository ${gitDir} (${output.trim().replace(/\s*\n\s*/g, "; ")}). ` +
        "If it is damaged, delete that folder: it is rebuilt from the store.",
    );
    this.output = output;
  }
}

const GIT_ENVIRONMENT = {
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_NO_REPLACE_OBJECTS: "1",
  // Refs are written as plain files.
  GIT_DEFAULT_REF_FORMAT: "files",
  // A ref whose commit is gone then counts as missing, and is made again.
  GIT_REF_PARANOIA: "0",
};

const CONFIG = {
  "core.ignoreCase": "false",
  // Keeping a pack takes a lock file, which a crash would leave behind. Loose objects need none.
  "fastimport.unpackLimit": String(2 ** 31 - 1),
};

/** Runs git on the repository at the absolute path `gitDir`, and on no other, and returns its stdout. */
export async function runGit(gitDir: string, args: string[], input?: Buffer): Promise<string> {
  const git = simpleGit({
    baseDir: tmpdir(),
    config: Object.entries(CONFIG).map(([key, value]) => `${key}=${value}`),
    allowConfig: Object.keys(CONFIG),
    allowEnvironment: ["GIT_DIR", ...Object.keys(GIT_ENVIRONMENT)],
    input: () => input,
    // By default simple-git may stop reading 50 ms after the exit, and takes a silent failure for success.
    completion: { onClose: true, onExit: false },
    errors: (error, { exitCode, stdOut, stdErr }) =>
      error ?? (exitCode === 0 ? undefined : Buffer.concat([...stdErr, ...stdOut, Buffer.from(`exit ${exitCode}`)])),
  });
  try {
    // Nothing else is inherited: without HOME there is no user config, and a hook's GIT_* variables stay out.
    return await git.env({ PATH: process.env.PATH, LC_ALL: "C", GIT_DIR: gitDir, ...GIT_ENVIRONMENT }).raw(args);
  } catch (error) {
    if (!messageOf(error).includes("spawn git ENOENT")) throw new GitFailure(gitDir, messageOf(error));
    throw new RatchetError(
      "Ratchet keeps the harness's history with git, and found no git on PATH. Install git 2.29 or later, then try again.",
    );
  }
}
