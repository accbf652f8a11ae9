import { RatchetError } from "../../core/errors.ts";
import { canonicalJson, compareText, sha256 } from "../../core/hash.ts";
import { type Manifest, manifestOf, type Tree } from "../../core/tree.ts";
import { inPieces, transact } from "./dialect.ts";
import type { Database } from "./schema.ts";

/** Over a network, a statement for each file would make a large tree slow. */
const FILES_A_STATEMENT = 50;

const rowOf = (content: Buffer | string) => ({ hash: sha256(content), content: Buffer.from(content) });

function verified(hash: string, stored: Uint8Array | undefined): Buffer {
  const content = stored && Buffer.from(stored);
  if (content && sha256(content) === hash) return content;
  throw new RatchetError(
    `The store is damaged: object ${hash.slice(0, 12)} is ${stored ? "altered" : "missing"}. Go back to a backup, as docs/service.md#look-after-the-store says.`,
  );
}

/** Files, trees, diffs and snapshots, by the hash of their content. */
export function createBlobs(db: Database) {
  const has = async (hash: string) =>
    Boolean(await db.selectFrom("blobs").select("hash").where("hash", "=", hash).executeTakeFirst());

  const insert = (into: Database, rows: ReturnType<typeof rowOf>[]) =>
    into
      .insertInto("blobs")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();

  async function put(content: string): Promise<string> {
    const row = rowOf(content);
    await insert(db, [row]);
    return row.hash;
  }

  async function get(hash: string): Promise<Buffer> {
    const row = await db.selectFrom("blobs").select("content").where("hash", "=", hash).executeTakeFirst();
    return verified(hash, row?.content);
  }

  const getJson = async <T>(hash: string) => JSON.parse((await get(hash)).toString()) as T;

  /** Returns the tree's hash, which is that of its manifest. */
  async function putTree(tree: Tree): Promise<string> {
    const manifest = rowOf(canonicalJson(manifestOf(tree)));
    if (await has(manifest.hash)) return manifest.hash;
    // In one order, so that two writers of the same files cannot deadlock.
    const files = [...tree.values()].map(({ content }) => rowOf(content)).sort((a, b) => compareText(a.hash, b.hash));
    await transact(db, async (tx) => {
      for (const rows of inPieces([...files, manifest], FILES_A_STATEMENT)) await insert(tx, rows);
    });
    return manifest.hash;
  }

  async function getTree(hash: string): Promise<Tree> {
    const manifest = await getJson<Manifest>(hash);
    const stored = new Map<string, Uint8Array>();
    for (const hashes of inPieces([...new Set(manifest.map(({ blob }) => blob))], FILES_A_STATEMENT)) {
      const rows = await db.selectFrom("blobs").selectAll().where("hash", "in", hashes).execute();
      for (const row of rows) stored.set(row.hash, row.content);
    }
    return new Map(
      manifest.map(({ path, blob, executable }) => [path, { content: verified(blob, stored.get(blob)), executable }]),
    );
  }

  return {
    putText: (text: string) => put(text),
    getText: async (hash: string) => (await get(hash)).toString(),
    putJson: (value: unknown) => put(JSON.stringify(value)),
    getJson,
    putTree,
    getTree,
  };
}
