import { join } from "node:path";
import { stringify as csvOf } from "csv-stringify/sync";
import fc from "fast-check";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { stringify as yamlOf } from "yaml";
import { createImported } from "../../adapters/store/imported.ts";
import { openSqlite } from "../../adapters/store/sqlite.ts";
import { InputError } from "../../core/errors.ts";
import { folderWith } from "../support/folder-with.ts";
import { readCases } from "../support/read-cases.ts";
import { assistant, call, importer, jsonl, otlp, user } from "../support/trace-import.ts";
import { seeded } from "./seeded.ts";

const PIECES = [..."ab7 ,;|\t\n\"'#:-[{\\é😀", "null", "1.0", ": ", " #"];
/** Between two letters, since readers differ on white space at the ends. */
const words = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 }).map((text) => `x${text}y`);
const answers = fc.oneof(
  words,
  fc.constantFrom("007", "1.50", "1e3", "true", "no", "12345678901234567890", "2024-01-01"),
);
const cases = fc.array(fc.record({ input: words, expected: answers, lang: words }, { noNullPrototype: true }), {
  minLength: 1,
  maxLength: 4,
});

const WRITERS = {
  "c.csv": (rows) => csvOf(rows, { header: true }),
  "c.tsv": (rows) => csvOf(rows, { header: true, delimiter: "\t" }),
  "c.json": (rows) => JSON.stringify(rows, null, 1),
  "c.jsonl": (rows) => jsonl(...rows),
  "c.yaml": (rows) => yamlOf(rows),
};
const ENCODINGS = [(text) => text, (text) => `\ufeff${text}`, (text) => Buffer.from(`\ufeff${text}`, "utf16le")];

test("the same cases, with the same ids, come from every format and encoding", async () => {
  await fc.assert(
    fc.asyncProperty(cases, fc.constantFrom(...ENCODINGS), async (rows, encode) => {
      let ids: string[] | undefined;
      for (const [name, write] of Object.entries(WRITERS)) {
        const read = await readCases({ [name]: encode(write(rows)) });
        expect(
          read.map(({ input, expected, vars }) => ({ input, expected, ...vars })),
          name,
        ).toEqual(rows);
        ids ??= read.map(({ id }) => id);
        expect(
          read.map(({ id }) => id),
          name,
        ).toEqual(ids);
      }
    }),
    seeded(15),
  );
});

test("a damaged case file gives cases with distinct ids, or an error that names the file", async () => {
  const cuts = fc.array(
    fc.tuple(fc.nat(), fc.nat(10), fc.constantFrom("", "\0", "*a", "!!x ", "__proto__", ...PIECES)),
    { minLength: 1, maxLength: 3 },
  );
  await fc.assert(
    fc.asyncProperty(cases, fc.constantFrom(...Object.keys(WRITERS)), cuts, async (rows, name, damage) => {
      let text = WRITERS[name](rows);
      for (const [n, length, bit] of damage) {
        const at = n % (text.length + 1);
        text = text.slice(0, at) + bit + text.slice(at + length);
      }
      const read = await readCases({ [name]: text }).catch((error) => {
        if (!(error instanceof InputError)) throw error;
        expect(error.message).toContain(name);
        return [];
      });
      expect(new Set(read.map(({ id }) => id)).size).toBe(read.length);
      for (const { input } of read) expect(typeof input).toBe("string");
    }),
    seeded(80),
  );
});

/** Gives a function that empties one store, and gives an importer into it. */
async function emptyStores() {
  const db = await openSqlite(join(folderWith({}), "store.db"));
  onTestFinished(() => db.destroy());
  await sql`pragma synchronous = off`.execute(db);
  return async () => {
    for (const table of ["imported", "imported_parts"]) await db.deleteFrom(table).execute();
    return importer(createImported(db));
  };
}
const contentOf = (traces) => Object.fromEntries(traces.map(({ id, source: _, ...trace }) => [id, trace]));

const chats = fc
  .uniqueArray(fc.tuple(words, words, fc.boolean()), { maxLength: 4, selector: ([asked]) => asked })
  .map((all) =>
    all.map(([asked, answer, calls], n) => ({
      id: `run-${n}`,
      messages: [user(asked), ...(calls ? call("c1", "find", { asked }, answer) : []), assistant(answer)],
    })),
  );
const spans = fc
  .array(fc.tuple(fc.nat(2), words, words), { maxLength: 6 })
  .map((all) => all.map(([trace, asked, answer], at) => otlp(`trace-${trace}`, at, asked, answer)));

test("the stored traces do not depend on the order of the records, their files or their chunks, and none comes in twice", async () => {
  const empty = await emptyStores();
  const orders = fc
    .oneof(chats, spans)
    .filter((records) => records.length > 0)
    .chain((records) => fc.tuple(fc.constant(records), fc.shuffledSubarray(records, { minLength: records.length })));
  await fc.assert(
    fc.asyncProperty(orders, fc.nat(5), fc.integer({ min: 1, max: 200 }), async ([records, shuffled], cut, chunk) => {
      const atOnce = await empty();
      const { imported, skipped } = await atOnce.read({ "all.jsonl": jsonl(...records) });
      const expected = contentOf(await atOnce.all());
      expect([skipped, Object.keys(expected).length]).toEqual([0, imported]);

      const inParts = await empty();
      // They overlap by a record.
      for (const [n, part] of [shuffled.slice(0, cut + 1), shuffled.slice(cut)].entries())
        if (part.length) await inParts.read({ [`${n}.jsonl`]: jsonl(...part) }, { chunk });
      expect(await inParts.read({ "again.json": JSON.stringify(records) })).toMatchObject({ imported: 0, updated: 0 });
      expect(contentOf(await inParts.all())).toEqual(expected);
    }),
    seeded(20),
  );
});

test("a conversation's text comes back as it was, but for what is private, wherever that stands", async () => {
  const empty = await emptyStores();
  const secret = fc.constantFrom("ada@example.org", `sk-proj-${"A1b2C3d4".repeat(6)}`, "4111 1111 1111 1111");
  await fc.assert(
    fc.asyncProperty(words, words, secret, fc.nat(3), async (asked, answer, hidden, place) => {
      const { read, all } = await empty();
      const [question, given, result, reply] = [asked, asked, answer, answer].map((text, n) =>
        n === place ? `${text}\n${hidden}\n` : text,
      );
      await read({
        "log.jsonl": jsonl({ messages: [user(question), ...call("c1", "find", { given }, result), assistant(reply)] }),
      });
      const [{ steps }] = await all();
      expect(JSON.stringify(steps)).not.toContain(hidden);
      expect([steps[0].text.slice(0, asked.length), steps.at(-1).text.slice(0, answer.length)]).toEqual([
        asked,
        answer,
      ]);
    }),
    seeded(40),
  );
});
