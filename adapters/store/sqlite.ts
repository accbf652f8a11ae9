import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CompiledQuery, type DatabaseConnection, Kysely, SqliteDialect, SqliteDriver } from "kysely";
import Libsql from "libsql";
import { messageOf, RatchetError } from "../../core/errors.ts";
import { BULK } from "./bulk.ts";
import { migrate } from "./migrations.ts";
import type { Database } from "./schema.ts";

const APPEND_ONLY = ["update", "delete"].map(
  (action) =>
    `create trigger ledger_no_${action} before ${action} on ledger begin select raise(abort, 'the ledger is append-only'); end`,
);

/** What every trial and model call writes. Preparing it takes longer than running it. */
const OFTEN = /^(insert into "(trials|traces|spend|leases|claims)"|update "spend"|delete from "leases")/;

/** By file: resolves when the last that asked for it in this process is done. */
const turns = new Map<string, Promise<void>>();

class FileDriver extends SqliteDriver {
  readonly #file: string;
  #done = () => {};

  constructor(database: Libsql.Database, file: string) {
    super({ database });
    this.#file = file;
  }

  /** SQLite waits for a lock by blocking the thread, so two stores on one file in one process have to take turns. */
  override async acquireConnection(): Promise<DatabaseConnection> {
    const before = turns.get(this.#file);
    let done = () => {};
    const turn = new Promise<void>((resolve) => {
      done = resolve;
    });
    turns.set(this.#file, turn);
    await before;
    this.#done = done;
    return super.acquireConnection();
  }

  override async releaseConnection(): Promise<void> {
    await super.releaseConnection();
    this.#done();
  }

  /** A plain BEGIN that later writes fails at once when another process got in between, whatever the busy timeout. */
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }

  /** On a full disk SQLite has rolled back by itself, and its complaint about a second try would hide the cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    await super.rollbackTransaction(connection).catch((error: unknown) => {
      if (!/no transaction is active/.test(messageOf(error))) throw error;
    });
  }
}

async function connect(file: string): Promise<Libsql.Database> {
  const database = new Libsql(file);
  database.exec("pragma busy_timeout = 30000");
  // The first switch to WAL does not wait for the busy timeout.
  for (let attempt = 1; ; attempt++) {
    try {
      // It lets `gc` give space back beside other writers. Only an empty file takes it without a write lock.
      if (!statSync(file, { throwIfNoEntry: false })?.size) database.exec("pragma auto_vacuum = incremental");
      database.exec("pragma journal_mode = wal");
      break;
    } catch (error) {
      if (attempt === 100 || !/locked|busy/i.test(messageOf(error))) throw error;
      await sleep(20);
    }
  }
  database.exec("pragma synchronous = full");
  return database;
}

/**
 * Prepares frequent and bulk writes once. A statement holds its last values until the collector finds it, so one for
 * each batch of rows would fill the memory.
 */
function reuseStatements(database: Libsql.Database): void {
  const prepare = database.prepare.bind(database);
  const kept = new Map<string, ReturnType<typeof prepare>>();
  database.prepare = ((text: string) => {
    if (!text.startsWith(BULK) && !OFTEN.test(text)) return prepare(text);
    if (!kept.has(text)) kept.set(text, prepare(text));
    return kept.get(text);
  }) as typeof prepare;
}

export async function openSqlite(file: string): Promise<Database> {
  const database = await connect(file).catch((error: unknown) => {
    throw new RatchetError(
      `The store ${file} cannot be opened: ${messageOf(error)}. Check that you may write there; if it is damaged, go back to a backup with \`ratchet restore FILE\`.`,
    );
  });
  reuseStatements(database);
  const dialect = new SqliteDialect({ database });
  dialect.createDriver = () => new FileDriver(database, file);
  const db: Database = new Kysely({ dialect });
  await migrate(db, file, APPEND_ONLY);
  return db;
}
