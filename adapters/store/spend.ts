import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import type { Usage } from "../../core/trace.ts";
import { compiledOnce } from "./compiled.ts";
import { isPostgres } from "./dialect.ts";
import { countLive, createLeases } from "./leases.ts";
import { transactOften } from "./often.ts";
import type { Database, Tables } from "./schema.ts";

const nanos = (usd: number) => Math.round(usd * 1e9);
const callsOf = (scope: string) => `call:${scope}`;
const ZERO = { paid: 0, reserved: 0, input_tokens: 0, output_tokens: 0, ms: 0 };

/** One account for each scope: a cycle, or a command that runs trials. */
export function createSpend(db: Database) {
  const addTo = compiledOnce((row: Tables["spend"]) => {
    const sums = Object.keys(ZERO).map((column) => [
      column,
      sql`${sql.ref(`spend.${column}`)} + ${sql.ref(`excluded.${column}`)}`,
    ]);
    return db
      .insertInto("spend")
      .values(row)
      .onConflict((conflict) => conflict.column("scope").doUpdateSet({ ...Object.fromEntries(sums), at: row.at }));
  });
  const add = async (scope: string, change: Partial<typeof ZERO>, into = db) =>
    void (await addTo(into, { scope, at: new Date().toISOString(), ...ZERO, ...change }));

  const takeIfRoom = compiledOnce((asked: { scope: string; at: string; amount: number; room: number }) =>
    db
      .updateTable("spend")
      .set((row) => ({ reserved: row("reserved", "+", asked.amount), at: asked.at }))
      .where("scope", "=", asked.scope)
      .where(sql`paid + reserved`, "<=", asked.room),
  );
  const leases = createLeases(db);

  /**
   * One statement tests and takes, so parallel calls and processes cannot pass the limit together. The lease `call`
   * tells others that the money may come back, and makes a second try of the same reservation harmless.
   */
  function reserve(scope: string, usd: number, limitUsd: number, call: string = randomUUID()): Promise<boolean> {
    return transactOften(db, async (tx) => {
      if (!(await leases.take(callsOf(scope), call, tx))) return true;
      const asked = { scope, at: new Date().toISOString(), amount: nanos(usd), room: nanos(limitUsd) - nanos(usd) };
      if (await takeIfRoom(tx, asked)) return true;
      // The scope may have no account yet.
      const opening = tx.insertInto("spend").values({ scope, at: asked.at, ...ZERO });
      await opening.onConflict((conflict) => conflict.doNothing()).execute();
      if (await takeIfRoom(tx, asked)) return true;
      await leases.drop(call, tx);
      return false;
    });
  }

  /** With the `call` of its reservation, it counts once however often it is tried. */
  function settle(scope: string, reservedUsd: number, usage: Usage, call?: string): Promise<void> {
    const change = {
      reserved: -nanos(reservedUsd),
      paid: nanos(usage.usd),
      input_tokens: Math.round(usage.inputTokens),
      output_tokens: Math.round(usage.outputTokens),
    };
    // With no `call`, a second try would count twice, and only PostgreSQL's transactions get one.
    if (!call && isPostgres(db)) return add(scope, change);
    return transactOften(db, async (tx) => {
      if (!call || (await leases.drop(call, tx))) await add(scope, change, tx);
    });
  }

  /** What would become of a reservation. One statement, so that no call can settle between its two readings. */
  async function prospect(scope: string, usd: number, limitUsd: number): Promise<"fits" | "later" | "never"> {
    const row = await db
      .selectFrom("spend")
      .select(["paid", "reserved", countLive(db, callsOf(scope)).as("calls")])
      .where("scope", "=", scope)
      .executeTakeFirst();
    const room = nanos(limitUsd) - nanos(usd) - Number(row?.paid ?? 0);
    if (Number(row?.reserved ?? 0) <= room) return "fits";
    return room >= 0 && Number(row?.calls) > 0 ? "later" : "never";
  }

  /** `reservedUsd` is held by calls in flight, or by calls that a crash cut off and that may have been billed. */
  async function of(scope: string) {
    const row = (await db.selectFrom("spend").selectAll().where("scope", "=", scope).executeTakeFirst()) ?? ZERO;
    return {
      usd: Number(row.paid) / 1e9,
      reservedUsd: Number(row.reserved) / 1e9,
      inputTokens: Number(row.input_tokens),
      outputTokens: Number(row.output_tokens),
      ms: Number(row.ms),
    };
  }

  async function totalUsd(): Promise<number> {
    const row = await db.selectFrom("spend").select(db.fn.sum("paid").as("paid")).executeTakeFirstOrThrow();
    return Number(row.paid ?? 0) / 1e9;
  }

  const addTime = (scope: string, ms: number) => add(scope, { ms: Math.round(ms) });

  return { reserve, settle, prospect, addTime, of, totalUsd };
}
