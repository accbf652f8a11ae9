import { loadRetention } from "../adapters/config/partial.ts";
import type { Project } from "../adapters/project.ts";
import { sqliteFile } from "../adapters/store/join.ts";
import { findBatches, removeBatches } from "../adapters/store/prune/batches.ts";
import { shrink, storeBytes } from "../adapters/store/prune/space.ts";
import { withDatabase } from "../adapters/store/reopen.ts";
import type { Database } from "../adapters/store/schema.ts";
import { Gc } from "../core/config/gc.ts";
import { ConflictError, InputError, messageOf } from "../core/errors.ts";
import { clip } from "../core/format.ts";
import { type Amount, amountOf } from "../core/gc.ts";
import { openCycle } from "../core/state.ts";
import { FILE_SWEEPS } from "./gc/files.ts";
import { type Pruning, pruneTraces } from "./gc/traces.ts";
import { hostIsRunning, isServed } from "./host/attach.ts";
import { tryTurn } from "./turn.ts";

export interface GcOptions {
  /** An age such as 30d, in place of the config's `gc.keep`. */
  keep?: string;
  /** A size such as 2GB, in place of the config's `gc.keepSize`. */
  keepSize?: string;
  /** Say what would go, and change nothing. */
  dryRun?: boolean;
  signal?: AbortSignal;
}

async function limitsOf({ configFile }: Project, { keep, keepSize }: GcOptions) {
  const given = Gc.safeParse({ keep, keepSize });
  if (!given.success) {
    const [{ path, message } = { path: [], message: "" }] = given.error.issues;
    const [what, value] = path[0] === "keep" ? ["age", keep] : ["size", keepSize];
    throw new InputError(`The ${what} to keep, ${JSON.stringify(clip(String(value), 40))}, ${message}.`);
  }
  const { gc, traces } = await loadRetention(configFile);
  return { keep: given.data.keep ?? gc?.keep, keepSize: given.data.keepSize ?? gc?.keepSize, expiry: traces?.keep };
}

async function sweep(project: Project, db: Database, pruning: Pruning) {
  const { dryRun = false } = pruning;
  const file = sqliteFile(project.stateDir);
  const notes: string[] = [];
  const before = await storeBytes(db, file);

  // The files go first, since on a full disk the store needs room to remove anything.
  const files = {} as Record<keyof typeof FILE_SWEEPS, Amount>;
  for (const name of Object.keys(FILE_SWEEPS) as (keyof typeof FILE_SWEEPS)[]) {
    files[name] = await FILE_SWEEPS[name](project, dryRun).catch((error: unknown) => {
      notes.push(`Not cleared (${name}): ${messageOf(error)}`);
      return amountOf([]);
    });
  }

  const state = await project.store.ledger.state();
  const found = openCycle(state) ? [] : await findBatches(db);
  const batches = amountOf(dryRun ? found : await removeBatches(db, found, state.revision));
  const { kept, ...traces } = await pruneTraces(project.store, db, pruning);

  const isChanged = batches.count + traces.trialTraces.count + traces.importedTraces.count > 0;
  // On SQLite this also finishes what a killed run, or the expiry of `traces.keep`, has left free.
  if (!dryRun && (isChanged || !project.shared)) {
    const note = await shrink(db, file, !(await hostIsRunning(project)) && !(await isServed(project)));
    if (note) notes.push(note);
  }
  return {
    dryRun,
    keep: pruning.keep ?? null,
    keepSize: pruning.keepSize ?? null,
    removed: { ...traces, batches, ...files },
    kept,
    store: { before, after: await storeBytes(db, file) },
    notes,
  };
}

/**
 * Clears away what finished work has left, and prunes the traces past the limits. Each step is a transaction that
 * leaves a sound store, so it may run beside anything, and be killed at any time.
 */
export async function gc(project: Project, options: GcOptions = {}, now = Date.now()) {
  const pruning = { ...(await limitsOf(project, options)), dryRun: options.dryRun, signal: options.signal, now };
  const turn = await tryTurn(project, "gc");
  if (!turn)
    throw new ConflictError(`\`ratchet gc\` is already at work on ${project.dir}. Let it end, then try again.`);
  return withDatabase(project, (db) => sweep(project, db, pruning)).finally(turn.release);
}

export type GcResult = Awaited<ReturnType<typeof gc>>;
