import type { KyselyPlugin } from "kysely";
import { GROUNDS_PREFIX, type Grounds } from "../../core/audit/grounds.ts";
import type { StoredTrial } from "../../core/audit/trials.ts";
import { digest } from "../../core/case-hash.ts";
import { sha256 } from "../../core/hash.ts";
import { digestLeftIn } from "../../core/pruned.ts";
import type { Project } from "../project.ts";
import { pages } from "./pages.ts";
import { withDatabase } from "./reopen.ts";
import type { Database } from "./schema.ts";
import { createStore } from "./store.ts";
import { fromRow } from "./trials.ts";

const TRIALS_A_PAGE = 200;
const BLOBS_A_PAGE = 50;

const READ_ONLY: KyselyPlugin = {
  transformQuery({ node }) {
    if (node.kind !== "SelectQueryNode") throw new Error(`An audit may only read the store, and met a ${node.kind}.`);
    return node;
  },
  transformResult: async ({ result }) => result,
};

function createScans(db: Database) {
  /** Every trial, with the digest of its trace. */
  async function* trials(): AsyncGenerator<StoredTrial> {
    const query = db.selectFrom("trials").leftJoin("traces", "trial", "id").selectAll("trials").select("trace");
    type Row = Awaited<ReturnType<typeof query.execute>>[number];
    const page = (last?: Row) =>
      (last ? query.where("id", ">", last.id) : query).orderBy("id").limit(TRIALS_A_PAGE).execute();
    for await (const { trace, ...row } of pages(page)) {
      const pruned = trace === null ? undefined : digestLeftIn(trace);
      const found = { trial: fromRow(row), at: row.at, pruned: pruned !== undefined };
      yield { ...found, trace: pruned ?? (trace === null ? undefined : digest(trace)) };
    }
  }

  /** The hash of every object, those whose content does not fit it, and the ledger entries that grounds were made after. */
  async function blobs() {
    const found = { hashes: new Set<string>(), altered: [] as string[], heads: [] as Grounds["after"][] };
    const query = db.selectFrom("blobs").selectAll().orderBy("hash").limit(BLOBS_A_PAGE);
    const page = (last?: { hash: string; content: Uint8Array }) =>
      (last ? query.where("hash", ">", last.hash) : query).execute();
    for await (const row of pages(page)) {
      const content = Buffer.from(row.content);
      found.hashes.add(row.hash);
      if (sha256(content) !== row.hash) found.altered.push(row.hash);
      else if (content.toString("latin1", 0, GROUNDS_PREFIX.length) === GROUNDS_PREFIX)
        found.heads.push((JSON.parse(content.toString()) as Grounds).after);
    }
    return found;
  }

  return {
    trials,
    blobs,
    /** The ids of the traces whose trial is not there. */
    async strayTraces(): Promise<string[]> {
      const query = db.selectFrom("traces").leftJoin("trials", "id", "trial").select("trial").where("id", "is", null);
      return (await query.execute()).map(({ trial }) => trial);
    },
    /** The cycles and commands that have begun some work. */
    async scopes(): Promise<string[]> {
      const query = db.selectFrom("spend").select("scope").union(db.selectFrom("progress").select("scope"));
      return (await query.execute()).map(({ scope }) => scope);
    },
    /** The hashes of the miner's and the proposer's recorded answers. */
    async answers(): Promise<string[]> {
      const rows = await db.selectFrom("marks").select("value").where("key", "like", "asked:%").execute();
      return rows.map(({ value }) => value);
    },
    /** The ids of a context's trials that were stored after an instant. */
    async storedAfter(context: string, at: string): Promise<Set<string>> {
      const query = db.selectFrom("trials").select("id").where("context", "=", context).where("at", ">", at);
      return new Set((await query.execute()).map(({ id }) => id));
    },
  };
}

export type Scans = ReturnType<typeof createScans>;

/**
 * Opens the project's store once more, for reading alone. A process keeps the ledger entries that it has read, so
 * a server's own store would not notice that one had been changed since.
 */
export function withAudit<T>(project: Project, use: (project: Project, scans: Scans) => Promise<T>): Promise<T> {
  return withDatabase(project, (db) => {
    const reader = db.withPlugin(READ_ONLY);
    return use({ ...project, store: createStore(reader) }, createScans(reader));
  });
}
