import { sql } from "kysely";
import { RatchetError } from "../../core/errors.ts";
import { fold, foldOn } from "../../core/fold.ts";
import { entryHash, type LedgerEntry, type LedgerEvent } from "../../core/ledger.ts";
import type { State } from "../../core/state.ts";
import type { Database } from "./schema.ts";

export type Decision = (state: State) => LedgerEvent[] | Promise<LedgerEvent[]>;

/** So that a long ledger's text is never in memory all at once. */
const ENTRIES_A_PAGE = 500;

export function createLedger(db: Database) {
  const known: LedgerEntry[] = [];
  const keys = new Set<string>();
  let folded = { state: fold([]), entries: 0 };

  /** The ledger only grows, so each entry is read once. A restore is noticed by the last known entry's hash. */
  async function entries(): Promise<readonly LedgerEntry[]> {
    for (;;) {
      const last = known.at(-1);
      const from = last?.revision ?? 0;
      const rows = await db
        .selectFrom("ledger")
        .select([
          "revision",
          "key",
          "at",
          sql<string>`case when revision > ${from} then events end`.as("events"),
          "hash",
        ])
        .where("revision", ">=", from)
        .orderBy("revision")
        .limit(ENTRIES_A_PAGE)
        .execute();
      if (last && rows[0]?.hash !== last.hash) {
        throw new RatchetError(
          `Ledger entry ${from} is gone or has changed since this process read it, as after a restore. Stop the process and start it again.`,
        );
      }
      for (const row of rows) {
        if (row.revision <= (known.at(-1)?.revision ?? 0)) continue;
        known.push({ ...row, events: JSON.parse(row.events) as LedgerEvent[] });
        keys.add(row.key);
      }
      if (rows.length < ENTRIES_A_PAGE) return known;
    }
  }

  async function state(): Promise<State> {
    await entries();
    if (folded.entries < known.length)
      folded = { state: foldOn(folded.state, known.slice(folded.entries)), entries: known.length };
    return folded.state;
  }

  /**
   * Records what `decision` makes of the present state, once for each key. If another writer comes between, the
   * decision is made again on the new state, so it must be safe to repeat.
   */
  async function decide(key: string, decision: Decision): Promise<State> {
    for (;;) {
      const seen = await state();
      if (keys.has(key)) return state();
      const previous = known.findLast((entry) => entry.revision === seen.revision)?.hash ?? "";
      const events = JSON.stringify(await decision(seen));
      if (events === "[]") return seen;
      const entry = { revision: seen.revision + 1, key, at: new Date().toISOString() };
      const hash = entryHash(previous, { ...entry, events: JSON.parse(events) as LedgerEvent[] });
      await db
        .insertInto("ledger")
        .values({ ...entry, events, hash })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  }

  return { entries, state, decide };
}
