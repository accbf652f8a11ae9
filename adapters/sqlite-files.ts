import { rmSync } from "node:fs";

/** What SQLite keeps beside a database, under its name with these endings. */
export const SIDE_FILES = ["-wal", "-shm", "-journal"];

/** The database comes last, so that a removal which is cut off leaves no log to be played into a new one. */
export const filesOfDatabase = (file: string) => [...SIDE_FILES, ""].map((end) => `${file}${end}`);

export function removeDatabase(file: string): void {
  for (const each of filesOfDatabase(file)) rmSync(each, { force: true });
}
