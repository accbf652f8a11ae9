import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { liesIn } from "../adapters/folder/names.ts";
import { databaseUrl, type Project } from "../adapters/project.ts";
import { isStore, writeBackup } from "../adapters/store/backup.ts";
import { parseDatabaseUrl } from "../adapters/store/postgres-url.ts";
import { withDatabase } from "../adapters/store/reopen.ts";
import { InputError, messageOf, RatchetError } from "../core/errors.ts";
import { settingsOf } from "./settings.ts";

const real = (path: string) => (existsSync(path) ? realpathSync(path) : path);

async function checkTarget(project: Project, file: string): Promise<void> {
  const harness = (await settingsOf(project)).harness?.path ?? (await project.store.ledger.state()).folder?.path;
  const places = [join(real(dirname(file)), basename(file)), real(file)];
  const landsIn = (folder: string) => places.some((place) => liesIn(place, real(folder)));
  if (!existsSync(dirname(file)))
    throw new InputError(`There is no folder ${dirname(file)}. Create it, or name another place.`);
  if (landsIn(project.stateDir))
    throw new InputError(`A backup in ${project.stateDir} would be lost with it. Name a place outside that folder.`);
  if (harness !== undefined && landsIn(resolve(project.dir, harness))) {
    throw new InputError(
      `${file} is in the harness folder, where the agent could read the expected answers in it. Name a place outside that folder.`,
    );
  }
  const there = statSync(file, { throwIfNoEntry: false });
  if (there && !(there.isFile() && (there.size === 0 || isStore(file))))
    throw new InputError(`${file} is there already, and is no earlier backup. Name a new file.`);
}

/** Writes the project's whole history to one file. A cycle or `serve` may be running. */
export async function backup(project: Project, to: string) {
  if (project.shared) {
    const { schema, label } = parseDatabaseUrl(databaseUrl(project) ?? "");
    throw new InputError(
      `This project's history is in ${label}. Back it up with \`pg_dump --format=custom --schema=${schema} --file=FILE URL\`, ` +
        "where URL is RATCHET_DATABASE_URL without its schema=. That is safe while Ratchet runs.",
    );
  }
  const file = resolve(to);
  await checkTarget(project, file);
  // Read first, so that the backup is sure to hold this entry.
  const head = (await project.store.ledger.entries()).at(-1)?.hash ?? null;
  await withDatabase(project, (db) => writeBackup(db, file)).catch((error: unknown) => {
    throw new RatchetError(
      `${file} cannot be written (${messageOf(error).replace(/, \w+ '.*/s, "")}). Name a folder that you can write to, with room for the store.`,
    );
  });
  return { file, bytes: statSync(file).size, head };
}

export type Backup = Awaited<ReturnType<typeof backup>>;
