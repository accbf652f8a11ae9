import { databaseUrl, type Project } from "../project.ts";
import { sqliteFile } from "./join.ts";
import type { Database } from "./schema.ts";
import { openSqlite } from "./sqlite.ts";

/** Opens the project's database once more, for work on its tables that the store does not offer. */
export async function withDatabase<T>(project: Project, use: (db: Database) => Promise<T>): Promise<T> {
  const url = project.shared && databaseUrl(project);
  const db = url
    ? await (await import("./postgres.ts")).openPostgres(url)
    : await openSqlite(sqliteFile(project.stateDir));
  try {
    return await use(db);
  } finally {
    await db.destroy();
  }
}
