import { basename } from "node:path";
import { messageOf, RatchetError } from "../../core/errors.ts";
import { cached, cacheFolder, type Installer, installInCache } from "./cache.ts";
import { type Program, type ProgramName, programs } from "./catalog.ts";
import { condaClient, installWithConda } from "./conda.ts";
import { downloadRelease } from "./download.ts";
import { onPath } from "./on-path.ts";

export interface FindOptions {
  /** Told before an install starts. */
  notify?: (message: string) => void;
}

/** The program's absolute path: from PATH, from Ratchet's cache, or newly installed into the cache. */
export function findProgram(name: ProgramName, options: FindOptions = {}): Promise<string> {
  return provide(programs[name], options);
}

export async function provide(program: Program, { notify }: FindOptions = {}): Promise<string> {
  const present = onPath(program.name) ?? (await cached(program.name));
  if (present) return present;

  const failures: string[] = [];
  for (const { origin, install } of sourcesOf(program)) {
    notify?.(`Installing ${program.title} from ${origin} into ${cacheFolder()}. This happens once.`);
    try {
      return await installInCache(program.name, install);
    } catch (error) {
      const fromAnotherProcess = await cached(program.name);
      if (fromAnotherProcess) return fromAnotherProcess;
      failures.push(`Installing it from ${origin} failed (${messageOf(error)}).`);
    }
  }
  const missing = `Ratchet needs ${program.title}, and \`${program.name}\` is neither on PATH nor in ${cacheFolder()} (RATCHET_CACHE_DIR).`;
  throw new RatchetError([missing, ...failures, program.advice].join(" "));
}

function* sourcesOf(program: Program): Generator<{ origin: string; install: Installer }> {
  const client = condaClient();
  if (client) {
    const origin = `conda-forge with ${basename(client)}`;
    yield { origin, install: (folder) => installWithConda(client, program, folder) };
  }
  const { releases } = program;
  if (releases) yield { origin: new URL(releases).host, install: (folder) => downloadRelease(releases, folder) };
}
