import { digest } from "../../core/case-hash.ts";
import { digestLeftIn } from "../../core/pruned.ts";
import type { Trace } from "../../core/trace.ts";
import type { Trial, TrialRef } from "../../core/trial.ts";
import { compiledOnce } from "./compiled.ts";
import { isAmong, storable } from "./dialect.ts";
import { transactOften } from "./often.ts";
import type { Database, Tables } from "./schema.ts";
import { createTrialCache } from "./trial-cache.ts";

export function fromRow(row: Tables["trials"]): Trial {
  const { id, context, tree, repeat, scope, split, status, score, ending, reason, ms } = row;
  const usage = { usd: row.usd, inputTokens: row.input_tokens, outputTokens: row.output_tokens };
  // One literal, since an object that is spread together takes several times the memory.
  return {
    id,
    context,
    tree,
    repeat,
    scope,
    split,
    status,
    score,
    ending,
    reason,
    ms,
    case: row.case_hash,
    caseId: row.case_id,
    usage,
  } as Trial;
}

export function createTrials(db: Database) {
  const cached = createTrialCache(db, fromRow);
  const putRow = compiledOnce((row: Tables["trials"]) =>
    db
      .insertInto("trials")
      .values(row)
      .onConflict((conflict) => conflict.column("id").doUpdateSet(row).where("trials.status", "=", "error")),
  );
  const putTrace = compiledOnce((row: Tables["traces"]) =>
    db
      .insertInto("traces")
      .values(row)
      .onConflict((conflict) => conflict.column("trial").doUpdateSet(row)),
  );

  /** A finished trial is never replaced. An error is, by a later try. */
  async function put(trial: Trial, trace: Trace): Promise<void> {
    const { id, context, tree, repeat, scope, split, status, score, ending, usage } = trial;
    const row = {
      ...{ id, context, tree, repeat, scope, split, status, score, ending },
      case_hash: trial.case,
      case_id: storable(trial.caseId),
      reason: storable(trial.reason),
      ms: Math.round(trial.ms),
      usd: usage.usd,
      input_tokens: Math.round(usage.inputTokens),
      output_tokens: Math.round(usage.outputTokens),
      at: new Date().toISOString(),
    };
    await transactOften(db, async (tx) => {
      if (await putRow(tx, row)) await putTrace(tx, { trial: trial.id, trace: JSON.stringify(trace) });
    });
  }

  const ofTrees = (context: string, trees: string[]) =>
    db.selectFrom("trials").where("context", "=", context).where("tree", "in", trees);

  /** The stored trials of some trees. An error counts only for the scopes named; for any other it has yet to run. */
  async function results(
    context: string,
    trees: string[],
    errorsOf: string[] | "all",
  ): Promise<(trial: TrialRef) => Trial | undefined> {
    const stored = await cached(context, trees);
    return (ref) => {
      const trial = stored.get(ref.tree)?.get(ref.repeat)?.get(ref.case);
      return trial?.status === "error" && errorsOf !== "all" && !errorsOf.includes(trial.scope) ? undefined : trial;
    };
  }

  /** The digests of some trials' traces, by id. A pruned one has the digest that it had. */
  async function traceDigests(ids: string[]): Promise<Map<string, string>> {
    const rows = await db
      .selectFrom("traces")
      .selectAll()
      .where(isAmong(db, "trial", ids))
      .execute();
    return new Map(rows.map(({ trial, trace }) => [trial, digestLeftIn(trace) ?? digest(trace)]));
  }

  async function get(id: string): Promise<{ trial: Trial; trace: Trace } | undefined> {
    const row = await db.selectFrom("trials").selectAll().where("id", "=", id).executeTakeFirst();
    const stored = await db.selectFrom("traces").select("trace").where("trial", "=", id).executeTakeFirst();
    return row && stored && { trial: fromRow(row), trace: JSON.parse(stored.trace) as Trace };
  }

  async function countIn(scope: string): Promise<number> {
    const query = db.selectFrom("trials").select(db.fn.countAll().as("n")).where("scope", "=", scope);
    return Number((await query.executeTakeFirstOrThrow()).n);
  }

  /** What a trial of this context has taken on average, if any has given an answer. */
  async function average(context: string) {
    const row = await db
      .selectFrom("trials")
      .select(({ fn }) => [
        fn.avg("input_tokens").as("input"),
        fn.avg("output_tokens").as("output"),
        fn.avg("ms").as("ms"),
        fn.avg("usd").as("usd"),
      ])
      .where("context", "=", context)
      .where("ending", "=", "answered")
      .executeTakeFirstOrThrow();
    return row.ms === null
      ? undefined
      : { inputTokens: Number(row.input), outputTokens: Number(row.output), ms: Number(row.ms), usd: Number(row.usd) };
  }

  /** Some trials that gave an answer, those of a baseline first. */
  async function someAnswered(context: string): Promise<Trial[]> {
    const answered = db
      .selectFrom("trials")
      .selectAll()
      .where("context", "=", context)
      .where("ending", "=", "answered");
    return (await answered.orderBy("repeat").orderBy("id").limit(200).execute()).map(fromRow);
  }

  async function highestRepeat(context: string, tree: string): Promise<number> {
    const row = await ofTrees(context, [tree]).select(db.fn.max("repeat").as("repeat")).executeTakeFirstOrThrow();
    return Number(row.repeat ?? -1);
  }

  /**
   * A tree that crashed in every trial was most likely missing something on the machine, such as a package.
   * Its trials become errors, so that they run again once that is mended.
   */
  async function reopenIfAllCrashed(context: string, tree: string, repeatsBelow: number): Promise<void> {
    const others = ofTrees(context, [tree])
      .select("id")
      .where("repeat", "<", repeatsBelow)
      .where("ending", "!=", "crashed");
    await db
      .updateTable("trials")
      .set({ status: "error", score: null, ending: null })
      .where("context", "=", context)
      .where("tree", "=", tree)
      .where("repeat", "<", repeatsBelow)
      .where(({ not, exists }) => not(exists(others)))
      .execute();
  }

  return { put, results, traceDigests, get, countIn, average, someAnswered, highestRepeat, reopenIfAllCrashed };
}
