import { bulkInsert } from "../bulk.ts";
import { isAmong, transactAlone } from "../dialect.ts";
import type { Database } from "../schema.ts";
import { stamp } from "./rows.ts";

export const ROWS_A_STEP = 500;
const DAY_MS = 86_400_000;

/** The tables besides `imported`, each with the column that names a row, and the least time that a row stays. */
const BY_AGE = [
  ["imported_parts", "trace", 0],
  ["outcomes", "trace", 0],
  ["imported_texts", "hash", 0],
  // The counts hold no text. They outlast the longest canary, and the week that a trigger looks back on.
  ["traffic", "trace", 31 * DAY_MS],
  ["imported_gone", "id", 366 * DAY_MS],
] as const;

const noteGone = bulkInsert("imported_gone", ["id", "added"], "(id) do update set added = excluded.added");

export interface Removable {
  id: string;
  thread: string | null;
  head: string | null;
}

/** A conversation goes as a whole, since what is listed for it quotes all its turns. */
export async function removeTraces(tx: Database, rows: Removable[]) {
  const heads = new Set(rows.flatMap(({ head }) => head ?? []));
  const threads = rows.flatMap(({ thread, head }) => (head && thread) || []);
  const turns = await tx
    .selectFrom("imported")
    .select("id")
    .where(isAmong(tx, "thread", threads))
    .where(isAmong(tx, "head", [...heads]))
    .execute();
  const ids = [...new Set([...rows, ...turns].map(({ id }) => id))];
  const of = (column: string) => isAmong(tx, column, ids);
  const removed = await tx.deleteFrom("imported").where(of("id")).returning(["id", "digest", "at"]).execute();
  await tx.deleteFrom("imported_parts").where(of("trace")).execute();
  await tx.deleteFrom("outcomes").where(of("trace")).execute();
  // One with a time of its own would come back as old as it is. Any other would pass for today's traffic.
  const undated = new Set(removed.flatMap(({ id, digest, at }) => (at === null ? [id, digest ?? id] : [])));
  await noteGone(
    tx,
    [...undated].map((id) => ({ id, added: stamp() })),
  );
}

/** Which of these ids are those of removed traces. Each is remembered for as long as it keeps coming. */
export async function goneAmong(tx: Database, ids: string[]): Promise<Set<string>> {
  const gone = await tx
    .updateTable("imported_gone")
    .set({ added: stamp() })
    .where(isAmong(tx, "id", ids))
    // An import by hand may have brought one back, and a pull may then add to it.
    .where(({ not, exists, selectFrom }) =>
      not(exists(selectFrom("imported").select("imported.id").whereRef("imported.id", "=", "imported_gone.id"))),
    )
    .returning("id")
    .execute();
  return new Set(gone.map(({ id }) => id));
}

/** Removes a few of the other rows that are older than `keepMs`, but for the shared texts named. False when none was left. */
export async function expireRest(tx: Database, keepMs: number, now: number, texts: string[] = []): Promise<boolean> {
  let found = false;
  for (const [table, name, leastMs] of BY_AGE) {
    const before = (now - (leastMs ? Math.max(keepMs, leastMs) : keepMs)) * 1000;
    let due = tx.selectFrom(table).select(name).where("added", "<", before).limit(ROWS_A_STEP);
    if (name === "hash" && texts.length) due = due.where(({ not }) => not(isAmong(tx, name, texts)));
    const removed = await tx.deleteFrom(table).where(name, "in", due).where("added", "<", before).executeTakeFirst();
    found ||= removed.numDeletedRows > 0;
  }
  return found;
}

/** Removes a few of the rows that were stored more than `keepMs` before `now`. False when none was left. */
export function expireSome(db: Database, keepMs: number, now: number): Promise<boolean> {
  return transactAlone(db, async (tx) => {
    const due = tx
      .selectFrom("imported")
      .select(["id", "thread", "head"])
      .where("added", "<", (now - keepMs) * 1000);
    const rows = await due.orderBy("added").limit(ROWS_A_STEP).execute();
    // The traces go first, so that none is left without a text that it shares.
    if (rows.length === 0) return expireRest(tx, keepMs, now);
    await removeTraces(tx, rows);
    return true;
  });
}
