import { setImmediate as breathe } from "node:timers/promises";
import { sql } from "kysely";
import { inPieces, isAmong, transactAlone } from "../dialect.ts";
import { expireRest, type Removable, ROWS_A_STEP, removeTraces } from "../imported/expiry.ts";
import { bufferOf, hashesIn } from "../imported/rows.ts";
import { pages } from "../pages.ts";
import type { Database } from "../schema.ts";

const TRACES_A_PAGE = 50;

type Place = { id: string; added: number };
const before = ({ id, added }: Place) => sql<boolean>`added <= ${added} and (added < ${added} or id < ${id})`;

/** Each turn that is stored, newest first. `whole` names its conversation, or else the trace itself. */
export async function* importedTraces(db: Database) {
  const query = db
    .selectFrom("imported")
    .select(["id", "added", "thread", "head", sql<number>`octet_length(steps) + octet_length(summary)`.as("own")])
    .select(({ selectFrom }) =>
      selectFrom("imported_parts")
        .select(sql`sum(octet_length(parts))`.as("n"))
        .whereRef("trace", "=", "id")
        .as("parts"),
    )
    .orderBy("added", "desc")
    .orderBy("id", "desc")
    .limit(ROWS_A_STEP);
  type Row = Awaited<ReturnType<typeof query.execute>>[number];
  const page = (last?: Row) => (last ? query.where(before(last)) : query).execute();
  for await (const { added, own, parts, ...row } of pages(page))
    yield { ...row, whole: row.head ?? row.id, at: added / 1000, bytes: own + Number(parts ?? 0) };
}

/** The `whole` of each of these traces. */
export async function wholesOf(db: Database, ids: string[]): Promise<Set<string>> {
  const wholes = new Set<string>();
  for (const some of inPieces(ids, 5000)) {
    const rows = await db
      .selectFrom("imported")
      .select(["id", "head"])
      .where(isAmong(db, "id", some))
      .execute();
    for (const { id, head } of rows) wholes.add(head ?? id);
  }
  return wholes;
}

export const pruneImported = (db: Database, rows: Removable[]) => transactAlone(db, (tx) => removeTraces(tx, rows));

/** Removes the spans, outcomes, counts and shared texts from before an instant, but for the texts of traces that stay. */
export async function pruneRest(db: Database, until: number, now: number): Promise<void> {
  const texts = new Set<string>();
  const stayed = db
    .selectFrom("imported")
    .select(["id", "added", "steps"])
    .orderBy("added", "desc")
    .orderBy("id", "desc");
  const page = (last: Place = { id: "", added: until * 1000 }) =>
    stayed.where(before(last)).limit(TRACES_A_PAGE).execute();
  for await (const { steps } of pages<Place & { steps: Uint8Array }>(page))
    for (const hash of hashesIn(bufferOf(steps).toString("latin1"))) texts.add(hash);
  while (await transactAlone(db, (tx) => expireRest(tx, now - until, now, [...texts]))) await breathe();
}
