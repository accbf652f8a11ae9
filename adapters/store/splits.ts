import type { Split } from "../../core/case.ts";
import type { SplitRecord } from "../../core/splits.ts";
import { bulkInsert } from "./bulk.ts";
import { inPieces, transactAlone } from "./dialect.ts";
import type { Database } from "./schema.ts";

type Records = Map<string, SplitRecord>;

/** So that a large suite's rows are never in memory all at once. */
const ROWS_A_PAGE = 2048;

const write = bulkInsert(
  "splits",
  ["key", "split", "case_id", "moved"],
  "(key) do update set split = excluded.split, moved = excluded.moved",
);

async function read(db: Database, onlyMoved = false): Promise<Records> {
  const records: Records = new Map();
  const query = db
    .selectFrom("splits")
    .selectAll()
    .$if(onlyMoved, (all) => all.where("moved", "is not", null));
  for (let last = ""; ; ) {
    const rows = await query.where("key", ">", last).orderBy("key").limit(ROWS_A_PAGE).execute();
    for (const row of rows) {
      last = row.key;
      records.set(row.key, {
        split: row.split as Split,
        caseId: row.case_id === null ? undefined : (JSON.parse(row.case_id) as string),
        moved: row.moved === null ? undefined : (JSON.parse(row.moved) as SplitRecord["moved"]),
      });
    }
    if (rows.length < ROWS_A_PAGE) return records;
  }
}

const rowOf = ([key, { split, caseId, moved }]: [string, SplitRecord]) => ({
  key,
  split,
  case_id: caseId === undefined ? null : JSON.stringify(caseId),
  moved: moved ? JSON.stringify(moved) : null,
});

export function createSplits(db: Database) {
  /** Reads and writes in one transaction, so two commands never place one case differently. */
  function update<T extends { changes: Records }>(assign: (stored: Records) => T): Promise<T> {
    return transactAlone(db, async (tx) => {
      const result = assign(await read(tx));
      for (const piece of inPieces([...result.changes], ROWS_A_PAGE)) await write(tx, piece.map(rowOf));
      return result;
    });
  }

  return { all: () => read(db), moved: () => read(db, true), update };
}
