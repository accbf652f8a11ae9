import { RatchetError } from "../../core/errors.ts";
import { canonicalJson, sha256 } from "../../core/hash.ts";
import { type Manifest, manifestOf, type Tree, type TreeFile } from "../../core/tree.ts";
import type { Database } from "./schema.ts";

/** Files, trees, diffs and snapshots, by the hash of their content. */
export function createBlobs(db: Database) {
  const has = async (hash: string) =>
    Boolean(await db.selectFrom("blobs").select("hash").where("hash", "=", hash).executeTakeFirst());

  async function put(content: Buffer | string, into: Database = db): Promise<string> {
    const hash = sha256(content);
    await into
      .insertInto("blobs")
      .values({ hash, content: Buffer.from(content) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return hash;
  }

  async function get(hash: string): Promise<Buffer> {
    const row = await db.selectFrom("blobs").select("content").where("hash", "=", hash).executeTakeFirst();
    const content = row && Buffer.from(row.content);
    if (content && sha256(content) === hash) return content;
    throw new RatchetError(
      `The store is damaged: object ${hash.slice(0, 12)} is ${row ? "altered" : "missing"}. Restore .ratchet/ from a backup.`,
    );
  }

  const getJson = async <T>(hash: string) => JSON.parse((await get(hash)).toString()) as T;

  /** Returns the tree's hash, which is that of its manifest. */
  async function putTree(tree: Tree): Promise<string> {
    const manifest = canonicalJson(manifestOf(tree));
    if (await has(sha256(manifest))) return sha256(manifest);
    return db.transaction().execute(async (tx) => {
      for (const file of tree.values()) await put(file.content, tx);
      return put(manifest, tx);
    });
  }

  async function getTree(hash: string): Promise<Tree> {
    const tree = new Map<string, TreeFile>();
    for (const { path, blob, executable } of await getJson<Manifest>(hash)) {
      tree.set(path, { content: await get(blob), executable });
    }
    return tree;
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
