import { compiledOnce } from "./compiled.ts";
import { fromNow, isPostgres } from "./dialect.ts";
import type { Database } from "./schema.ts";

/** As long as Temporal waits for a heartbeat, so both give a killed worker up at about the same time. */
export const LEASE_MS = 10_000;
export const RENEW_EVERY_MS = 2500;

/** Signs of life: of a worker, or of a call that holds money. One that is not renewed runs out. */
export function createLeases(db: Database) {
  const insert = compiledOnce(({ id, kind, until }: { id: string; kind: string; until: number }) =>
    db
      .insertInto("leases")
      .values({ id, kind, until: isPostgres(db) ? fromNow(db, LEASE_MS) : until })
      .onConflict((conflict) => conflict.doNothing()),
  );
  const remove = compiledOnce(({ id }: { id: string }) => db.deleteFrom("leases").where("id", "=", id));
  return {
    /** False when the lease was there already. */
    async take(kind: string, id: string, tx = db): Promise<boolean> {
      return (await insert(tx, { id, kind, until: Date.now() + LEASE_MS })) > 0;
    },
    async renew(ids: string[]): Promise<void> {
      const until = fromNow(db, LEASE_MS);
      if (ids.length) await db.updateTable("leases").set({ until }).where("id", "in", ids).execute();
    },
    /** False when the lease was not there. */
    async drop(id: string, tx = db): Promise<boolean> {
      return (await remove(tx, { id })) > 0;
    },
    async count(kind: string): Promise<number> {
      return Number((await countLive(db, kind).executeTakeFirstOrThrow()).n);
    },
  };
}

export const countLive = (db: Database, kind: string) =>
  db.selectFrom("leases").select(db.fn.countAll().as("n")).where("kind", "=", kind).where("until", ">", fromNow(db));
