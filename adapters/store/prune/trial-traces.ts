import { sql } from "kysely";
import { STUB_BYTES, stubFor } from "../../../core/pruned.ts";
import { isAmong, transact } from "../dialect.ts";
import { pages } from "../pages.ts";
import type { Database } from "../schema.ts";

const TRIALS_A_PAGE = 1000;

/** The trials that still have a trace worth pruning, newest first. No trace is read. */
export async function* trialTraces(db: Database) {
  const query = db
    .selectFrom("trials")
    .select(["id", "at", "tree", "repeat", "scope", "split", "status"])
    .select(({ selectFrom }) =>
      selectFrom("traces").select(sql<number>`octet_length(trace)`.as("n")).whereRef("trial", "=", "id").as("bytes"),
    )
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(TRIALS_A_PAGE);
  type Row = Awaited<ReturnType<typeof query.execute>>[number];
  const page = (last?: Row) =>
    (last ? query.where(sql<boolean>`(at, id) < (${last.at}, ${last.id})`) : query).execute();
  for await (const { at, bytes, ...trial } of pages(page))
    if (bytes && bytes > STUB_BYTES) yield { ...trial, at: Date.parse(at), bytes };
}

/** Leaves of each trace its digest. The trial stays, so it is never run again, and still counts towards every limit. */
export function pruneTrialTraces(db: Database, trials: { id: string }[], now: number): Promise<void> {
  const ids = trials.map(({ id }) => id);
  return transact(db, async (tx) => {
    // A trial that was an error may just have been run again. The digest is of whatever this statement removed.
    const removed = await tx
      .deleteFrom("traces")
      .where(isAmong(tx, "trial", ids))
      .where(sql`octet_length(trace)`, ">", STUB_BYTES)
      .returningAll()
      .execute();
    // An update in place would leave SQLite's pages nearly empty, and none of them free.
    const stubs = removed.map(({ trial, trace }) => ({ trial, trace: stubFor(trace, now) }));
    if (stubs.length) await tx.insertInto("traces").values(stubs).execute();
  });
}
