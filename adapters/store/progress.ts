import type { Database } from "./schema.ts";

/** What a cycle is doing, for those who watch it. No decision rests on it. */
export interface Activity {
  label: string;
  /** For a step that runs trials: how many it has, may need, and the cycle had run when this was written. */
  trials?: { done: number; total: number; cycleTrials: number };
  /** Why a trial of this batch ended in an error. */
  error?: string;
}

export function createProgress(db: Database) {
  return {
    async set(scope: string, activity: Activity): Promise<void> {
      const row = { scope, step: JSON.stringify(activity) };
      await db
        .insertInto("progress")
        .values(row)
        .onConflict((conflict) => conflict.column("scope").doUpdateSet(row))
        .execute();
    },
    async get(scope: string): Promise<Activity | undefined> {
      const row = await db.selectFrom("progress").select("step").where("scope", "=", scope).executeTakeFirst();
      return row && (JSON.parse(row.step) as Activity);
    },
  };
}
