import { sql } from "kysely";
import type { Trial } from "../../core/trial.ts";
import type { Database, Tables } from "./schema.ts";

/** One tree's trials in one context, by repeat and case. Readers keep theirs, so it is copied and never changed. */
export type TreeTrials = ReadonlyMap<number, ReadonlyMap<string, Trial>>;

/** A step asks for its trees in up to two calls, and its batch makes another. */
const KEPT_FOR_CALLS = 4;

function withTrials(before: TreeTrials, trials: Trial[]): TreeTrials {
  const copies = new Map<number, Map<string, Trial>>();
  for (const trial of trials) {
    const byCase = copies.get(trial.repeat) ?? new Map(before.get(trial.repeat));
    copies.set(trial.repeat, byCase.set(trial.case, trial));
  }
  return new Map([...before, ...copies]);
}

/**
 * Keeps the trials of the trees that were last asked for, so that a race of fifty steps does not read them fifty times.
 *
 * Triggers count the table's rows and every change to it, by any process. When both counts have grown by just the
 * number of rows with a later time than any before, those rows were added and nothing else happened. Otherwise all is
 * read anew.
 */
export function createTrialCache(db: Database, fromRow: (row: Tables["trials"]) => Trial) {
  const held = new Map<string, { trials: TreeTrials; call: number }>();
  let seen = { rows: 0, changes: 0, at: "" };
  let calls = 0;
  let queue: Promise<unknown> = Promise.resolve();

  async function stamp(): Promise<typeof seen> {
    const { rows, changes, at } = await db
      .selectFrom("trial_hours")
      .select([sql`sum(trials)`.as("rows"), sql`sum(changes)`.as("changes")])
      .select(db.selectFrom("trials").select(db.fn.max("at").as("at")).as("at"))
      .executeTakeFirstOrThrow();
    return { rows: Number(rows ?? 0), changes: Number(changes ?? 0), at: String(at ?? "") };
  }

  /** Undefined when that is not all that has changed, or would take longer than starting again. */
  async function addedUntil(now: typeof seen): Promise<Trial[] | undefined> {
    const count = now.changes - seen.changes;
    if (count !== now.rows - seen.rows) return undefined;
    if (count === 0) return now.at === seen.at ? [] : undefined;
    const size = [...held.values()].flatMap(({ trials }) => [...trials.values()]).reduce((n, { size }) => n + size, 0);
    if (count < 0 || count > size) return undefined;
    const rows = await db
      .selectFrom("trials")
      .selectAll()
      .where("at", ">", seen.at)
      .limit(count + 1)
      .execute();
    return rows.length === count && (await stamp()).changes === now.changes ? rows.map(fromRow) : undefined;
  }

  async function catchUp(): Promise<void> {
    const now = await stamp();
    const added = await addedUntil(now);
    seen = now;
    if (!added) return held.clear();
    for (const [key, tree] of held) {
      const own = added.filter((trial) => `${trial.context}:${trial.tree}` === key);
      if (own.length) tree.trials = withTrials(tree.trials, own);
    }
  }

  async function read(context: string, tree: string): Promise<TreeTrials> {
    const query = db.selectFrom("trials").selectAll().where("context", "=", context).where("tree", "=", tree);
    const trials: Trial[] = [];
    // Each row comes with copies of its own of these long texts.
    for (const row of await query.execute()) trials.push(fromRow(Object.assign(row, { context, tree })));
    return withTrials(new Map(), trials);
  }

  async function look(context: string, trees: string[]): Promise<Map<string, TreeTrials>> {
    calls += 1;
    const keys = trees.map((tree) => `${context}:${tree}`);
    for (const [key, { call }] of held) if (calls - call > KEPT_FOR_CALLS && !keys.includes(key)) held.delete(key);
    await catchUp();
    const found = new Map<string, TreeTrials>();
    for (const tree of trees) {
      const key = `${context}:${tree}`;
      const trials = held.get(key)?.trials ?? (await read(context, tree));
      held.set(key, { trials, call: calls });
      found.set(tree, trials);
    }
    return found;
  }

  /** One call at a time, since each moves the cache on. */
  return (context: string, trees: string[]) => {
    const found = queue.then(() => look(context, trees));
    queue = found.then(
      () => {},
      () => {},
    );
    return found;
  };
}
