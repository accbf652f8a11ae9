import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, gzipSync } from "node:zlib";
import fc from "fast-check";
import { zipSync } from "fflate";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { importSources } from "../../../adapters/traces/import.ts";
import { sourcesAt } from "../../../adapters/traces/input/paths.ts";
import { assistant, chat, jsonl, otlp, traceProject, user } from "../../support/trace-import.ts";

const CHATS = [chat(1), chat(2), chat(3)];
const LINES = jsonl(...CHATS);
const pretty = (value) => JSON.stringify(value, null, 2);
const counts = ({ imported, updated, duplicates, skipped }) => ({ imported, updated, duplicates, skipped });
const only = (some) => ({ imported: 0, updated: 0, duplicates: 0, skipped: 0, ...some });

/** A zstd frame of one uncompressed block. */
function zstd(text) {
  const content = Buffer.from(text);
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, 0, 0, 0]);
  header.writeUIntLE((content.length << 3) | 1, 6, 3);
  return Buffer.concat([header, content]);
}

/** An archive whose entries are packed with zstd, as newer Inspect logs are. */
function zstdZip(files) {
  const packed = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, zstd(text)]));
  const zip = Buffer.from(zipSync(packed, { level: 0 }));
  let at = 0;
  for (const text of Object.values(files)) {
    at = zip.indexOf("PK\x01\x02", at + 1, "latin1");
    zip.writeUInt16LE(93, at + 10);
    zip.writeUInt32LE(crc32(text), at + 16);
    zip.writeUInt32LE(Buffer.byteLength(text), at + 24);
  }
  return zip;
}

test("the same traces are duplicates however the file is named, laid out, encoded, packed or cut into chunks", async () => {
  const { read, all } = await traceProject();
  expect(await read({ "a.jsonl": LINES })).toMatchObject({ imported: 3, toolCalls: 3, formats: ["openai-chat"] });
  const forms = {
    crlf: `\ufeff\r\n${LINES.replaceAll("\n", "\r\n\r\n")}`,
    cr: LINES.replaceAll("\n", "\r"),
    joined: LINES.replaceAll("\n", ""),
    pretty: CHATS.map(pretty).join("\n"),
    array: JSON.stringify(CHATS),
    prettyArray: pretty(CHATS),
    trailingComma: `[\n${LINES.replaceAll("\n", ",\n")}]`,
    list: pretty({ object: "list", data: CHATS }),
    bareMessages: jsonl(...CHATS.map(({ messages }) => messages)),
    arrayOfArrays: pretty(CHATS.map(({ messages }) => messages)),
    python: LINES.replaceAll('{"messages"', '{"loss": NaN, "messages"'),
    utf16: iconv.encode(LINES, "utf16le", { addBOM: true }),
    utf16be: iconv.encode(pretty(CHATS), "utf16be"),
    windows: iconv.encode(LINES, "windows-1252"),
    gzip: gzipSync(LINES),
    gzips: Buffer.concat(CHATS.map((each) => gzipSync(jsonl(each)))),
    zstd: zstd(LINES),
    zip: zipSync({ "logs/a.jsonl.gz": gzipSync(LINES), "__MACOSX/._a": Buffer.from([0]) }),
  };
  for (const [name, content] of Object.entries(forms))
    for (const chunk of [3, 2 ** 18])
      expect(counts(await read({ [name]: content }, { chunk })), name).toEqual(only({ duplicates: 3 }));
  expect((await all()).map(({ source }) => source)).toEqual(["a.jsonl:1", "a.jsonl:2", "a.jsonl:3"]);
});

test("each record that cannot be read is reported with its place, and the rest is read", async () => {
  const [one, two, three, four, five] = [1, 2, 3, 4, 5].map((n) => JSON.stringify(chat(n)));
  const deep = `{"messages": ${"[".repeat(5000)}`;
  const lines = [one, "[INFO] mia@example.com logged in", two.slice(0, 30), two, '{"a": [1,', three, '{"b": 1}'];
  lines.push(deep, four, '{"messages": []}', '{"messages": [', five, five.slice(0, -9));
  for (const chunk of [5, 2 ** 18]) {
    const report = await (await traceProject()).read({ "log.jsonl": lines.join("\n") }, { chunk });
    expect(counts(report)).toEqual(only({ imported: 5, skipped: 8 }));
    expect(report.reasons.map(({ file, place }) => `${file} ${place}`)).toEqual(
      [2, 3, 5, 7, 8, 10, 11, 13].map((line) => `log.jsonl line ${line}`),
    );
    const reasons = report.reasons.map(({ reason }) => reason).join(" ");
    expect(reasons).toMatch(/not valid JSON.*no format.*1000 levels.*cut off\.$/);
    expect(reasons).not.toContain("mia");
  }
});

test("what comes before the cut in an array, a list or a gzip file is kept", async () => {
  const many = Array.from({ length: 300 }, (_, n) => chat(n));
  const cuts = [
    pretty(CHATS).slice(0, -40),
    JSON.stringify({ data: CHATS }).slice(0, -40),
    pretty({ data: CHATS }).slice(0, -60),
  ];
  for (const content of cuts)
    expect(counts(await (await traceProject()).read({ cut: content }))).toEqual(only({ imported: 2, skipped: 1 }));
  const report = await (await traceProject()).read({ "cut.gz": gzipSync(jsonl(...many)).subarray(0, -200) });
  expect([report.imported > 200, report.reasons[0].reason]).toEqual([true, "It is cut off."]);
});

test("a document too large to parse at once gives the same traces as a small one", async () => {
  const { read } = await traceProject();
  const policy = "Be brief.";
  const simulation = (n) => ({
    id: `s${n}`,
    task_id: "0",
    trial: n,
    reward_info: { reward: 1 },
    messages: chat(n).messages,
  });
  const document = (padding) =>
    JSON.stringify({ info: { environment_info: { policy } }, padding, simulations: [1, 2].map(simulation), last: [1] });
  expect(counts(await read({ small: document("") }))).toEqual(only({ imported: 2 }));
  expect(counts(await read({ large: document("x".repeat(5e6)) }))).toEqual(only({ duplicates: 2 }));
  const long = { messages: [user("word ".repeat(1e6)), assistant("ok")] };
  expect(counts(await read({ long: jsonl(long, chat(9)) }))).toEqual(only({ imported: 2 }));
});

test("a record over the limit is passed over without being held", async () => {
  const { imported } = await traceProject();
  async function* bytes() {
    yield Buffer.from('[{"messages": "');
    for (let mb = 0; mb < 130; mb++) yield Buffer.alloc(2 ** 20, "x");
    yield Buffer.from(`"}, ${JSON.stringify(chat(1))}]`);
  }
  const report = await importSources(imported, {}, [{ name: "big", label: "big", bytes }]);
  expect(report).toMatchObject({
    imported: 1,
    reasons: [{ place: "item 1", reason: expect.stringContaining("128 MB") }],
  });
});

test("folders and globs are searched, and a file that holds no trace is reported once", async () => {
  const { dir, imported, all } = await traceProject({
    "logs/2025/a.jsonl": jsonl(chat(1)),
    "logs/b.zip": zipSync({ "inner/b.json": Buffer.from(pretty([chat(2)])) }),
    "logs/README.md": "# Logs\n\nOf March.\n",
    "logs/logo.png": Buffer.from([137, 80, 78, 71, 0, 0, 0, 0]),
    "logs/broken.zip": Buffer.from("PK\x03\x04 and no more"),
    "logs/empty.jsonl": "",
    "logs/.git/config.json": "{}",
  });
  const report = await importSources(imported, {}, await sourcesAt([join(dir, "logs"), join(dir, "logs/**/*.jsonl")]));
  expect(counts(report)).toEqual(only({ imported: 2, skipped: 3 }));
  expect(report.reasons.map(({ reason }) => reason).join(" ")).toMatch(/^No record.*cannot be read.*not a text file/);
  expect((await all()).map(({ source }) => source)).toEqual(["a.jsonl:1", "b.json#1"]);
  await expect(sourcesAt([join(dir, "lgos")])).rejects.toThrow(/lgos does not exist/);
  await expect(sourcesAt([join(dir, "*.traj")])).rejects.toThrow(/matches no file/);
});

test("an Inspect archive is read with deflate or zstd, under any name", async () => {
  const { read, all } = await traceProject();
  const sample = {
    id: 7,
    epoch: 1,
    target: "4",
    messages: [user("2 + 2?"), assistant("5")],
    scores: { match: { value: "I" } },
  };
  const files = {
    "samples/7_epoch_1.json": JSON.stringify(sample),
    "summaries.json": '[{"id": 7, "epoch": 1}]',
    "header.json": JSON.stringify({ eval: { task: "sums", model: "small" } }),
  };
  const deflated = zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
  expect(counts(await read({ "run.eval": zstdZip(files), renamed: deflated }))).toEqual(
    only({ imported: 1, duplicates: 1 }),
  );
  expect(await all()).toMatchObject([{ source: "run.eval#7_epoch_1", model: "small", outcome: { status: "fail" } }]);
});

test("a named format is the only one tried", async () => {
  const { read } = await traceProject();
  const report = await read({ mixed: jsonl(chat(1), otlp("t", 1, "Hi", "Hello")) }, { format: "opentelemetry" });
  expect(report).toMatchObject({
    imported: 1,
    reasons: [{ place: "line 1", reason: "It is not a record of opentelemetry." }],
  });
  await expect(read({}, { format: "tau_bnech" })).rejects.toThrow(/nearest is tau-bench/);
});

test("mangled input never makes an import fail", async () => {
  const { read } = await traceProject();
  const spans = [otlp("t1", 1, "Hi", "Hello"), otlp("t1", 2, "Bye", "Bye")];
  const run = { task_id: 0, trial: 0, reward: 1, info: {}, traj: chat(1).messages };
  const texts = [LINES, pretty(CHATS), pretty({ data: CHATS }), jsonl(...spans), pretty([run])];
  const seeds = [
    ...texts.map((text) => Buffer.from(text)),
    gzipSync(LINES),
    zstd(LINES),
    Buffer.from(zipSync({ a: Buffer.from(LINES) })),
  ];
  const junk = fc.oneof(
    fc.uint8Array({ maxLength: 3 }),
    fc.constantFrom(...'{}[]",:\\\n\0', "null", "1e999", "\\ud800", "\\u0000"),
  );
  const edit = fc.tuple(fc.nat(1000), fc.constantFrom(0, 0, 1, 5, 40, 1e4), junk);
  let found = 0;
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...seeds), fc.array(edit, { maxLength: 3 }), async (seed, edits) => {
      const mangled = edits.reduce((bytes, [place, removed, added]) => {
        const at = Math.floor((bytes.length * place) / 1000);
        return Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);
      }, seed);
      const report = await read({ mangled }, { chunk: 97 });
      found += report.imported + report.duplicates;
    }),
    { seed: 11, numRuns: Number(process.env.RATCHET_FUZZ_RUNS ?? 300) },
  );
  expect(found).toBeGreaterThan(100);
});

const DATA = join(process.env.RATCHET_DATA ?? "", "traces");
const FACTS = join(DATA, "facts.json");

test.skipIf(!existsSync(FACTS))(
  "each public sample gives its known counts, and only once (needs RATCHET_DATA)",
  async () => {
    const { imported, read } = await traceProject();
    for (const [file, { traces, ...calls }] of Object.entries(JSON.parse(readFileSync(FACTS, "utf8")))) {
      const before = await imported.count();
      const report = await importSources(imported, {}, await sourcesAt([join(DATA, file)]));
      expect(report, file).toMatchObject({ ...only({ imported: traces }), ...calls, reasons: [] });
      expect((await imported.count()) - before, file).toBe(traces);
      const again = await read({ renamed: gzipSync(readFileSync(join(DATA, file)), { level: 1 }) });
      expect(counts(again), file).toEqual(only({ duplicates: traces }));
    }
  },
);
