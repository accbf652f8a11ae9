import { fold } from "../../core/fold.ts";
import { entryHash, type LedgerEntry, type LedgerEvent } from "../../core/ledger.ts";
import type { State } from "../../core/state.ts";
import type { Database } from "./schema.ts";

export type Decision = (state: State) => LedgerEvent[] | Promise<LedgerEvent[]>;

export function createLedger(db: Database) {
  const known: LedgerEntry[] = [];
  const keys = new Set<string>();
  let folded = fold(known);

  /** The ledger only grows, so each entry is read once. */
  async function entries(): Promise<readonly LedgerEntry[]> {
    const after = known.at(-1)?.revision ?? 0;
    const rows = await db.selectFrom("ledger").selectAll().where("revision", ">", after).orderBy("revision").execute();
    for (const row of rows) {
      if (row.revision <= (known.at(-1)?.revision ?? 0)) continue;
      known.push({ ...row, events: JSON.parse(row.events) as LedgerEvent[] });
      keys.add(row.key);
    }
    return known;
  }

  async function state(): Promise<State> {
    await entries();
    if (folded.revision !== (known.at(-1)?.revision ?? 0)) folded = fold(known);
    return folded;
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
