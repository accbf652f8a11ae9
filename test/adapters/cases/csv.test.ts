import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readCases } from "../../support/read-cases.ts";

const CLEAN = 'input,expected\n"Café, please",007\n"two\nlines",1.50\n';
const pairs = async (content: string | Buffer, evals?: object) =>
  (await readCases({ "c.csv": content }, evals)).map((row) => [row.input, row.expected]);

test.each<[string, string | Buffer]>([
  ["nothing odd", CLEAN],
  ["a byte-order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["CR alone", CLEAN.replaceAll("\n", "\r")],
  ["UTF-16 and tabs", Buffer.from('\ufeffinput\texpected\nCafé, please\t007\n"two\nlines"\t1.50', "utf16le")],
  ["Windows-1252", Buffer.from(CLEAN, "latin1")],
  ["semicolons", 'input;expected\nCafé, please;007\n"two\nlines";1.50\n'],
  ["a sep= line", 'sep=|\ninput|expected\nCafé, please|007\n"two\nlines"|1.50\n'],
  ["padding and capitals", ' INPUT , Expected\n "Café, please" , 007\n"two\nlines", 1.50 \n'],
  ["empty rows and columns", ',,,\n,input,,expected,\n\n,"Café, please",,007,\n,,,\n,"two\nlines",,1.50,\n'],
  ["a title", `Support cases, March\nExported:,2024-03-01\n\n${CLEAN}`],
  ["a title that is a column name", `Questions\n${CLEAN}`],
  ["row numbers from pandas", ',input,expected\n0,"Café, please",007\n1,"two\nlines",1.50\n'],
  ["a repeated header", 'input,expected\n"Café, please",007\ninput,expected\n"two\nlines",1.50\n'],
  ["a Markdown fence", `\`\`\`csv\n${CLEAN}\`\`\`\n`],
])("a file with %s gives the same cases", async (_name, content) => {
  expect(await pairs(content)).toEqual([
    ["Café, please", "007"],
    ["two\nlines", "1.50"],
  ]);
});

test("whatever a CSV writer quotes comes back unchanged", async () => {
  const cell = fc.string({ unit: fc.constantFrom(..."ab1 ,;|\t\n\"'é#") }).map((text) => `x${text}`);
  const table = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(table, fc.constantFrom(",", ";", "\t"), async (rows, delimiter) => {
      expect(await pairs(stringify([["input", "expected"], ...rows], { delimiter, quoted: true }))).toEqual(rows);
    }),
    { seed: 7, numRuns: 200 },
  );
});

test("a case's source is the line that it starts on", async () => {
  const rows = await readCases({ "c.csv": 'Title\n\ninput,expected\n"a\nb",1\n\nc,2\n' });
  expect(rows.map((row) => row.source)).toEqual(["c.csv:4", "c.csv:7"]);
});

test("a case that says a column's name is not taken for the header", async () => {
  expect(
    await pairs("utt,kind\nhello,greeting\nwhy,question\n", { columns: { input: "utt", expected: "kind" } }),
  ).toHaveLength(2);
  await expect(pairs("utt,kind\nhello,greeting\nwhy,question\nbye,greeting\n")).rejects.toThrow(/no input column/);
});

test("in a single column, commas are text", async () => {
  const inputs = async (content: string) => (await pairs(content)).map(([input]) => input);
  expect(await inputs('input\nHello, world\n"a, b"\n')).toEqual(["Hello, world", "a, b"]);
  expect(await inputs("ticket\nIt broke\nHello, world\nNo luck\n")).toEqual(["It broke", "Hello, world", "No luck"]);
  expect(await inputs("My cases\n\nprompt\nHello, world\n")).toEqual(["Hello, world"]);
});

test("quotes typed inside a cell are text", async () => {
  expect(await pairs('input,expected\na 5" disk,x\n"Hi" she said,y\n')).toEqual([
    ['a 5" disk', "x"],
    ['"Hi" she said', "y"],
  ]);
});

test.each([
  ["an unquoted comma", "input,expected\nok,1\nHello, world,2\n", /c.csv:3: the cell "2" is under no column/],
  ["an unclosed quote", 'input,expected\nok,1\n"open,2\nnext,3\n', /c.csv:3: a quote/],
  ["a quote that swallows rows", 'input,expected\n"open,2\nnext,3\n"last",4\n', /c.csv:2: a quote/],
  ["backslash escapes", 'input,expected\n"say \\"hi\\" now",2\n', /c.csv:2: a quote/],
  ["a repeated column", "input,Input,expected\na,b,c\n", /c.csv:1: two columns/],
  ["no header", "What is 2+2?,4\nWhat is 3+3?,6\n", /add a header/],
  ["one column and no header", "Where is it?\nIt broke\nNo luck\n", /add a header/],
  [
    "columns of other names",
    "Ticket #,Story,Desk\n1,It broke at noon,it\n2,Where is my parcel,post\n",
    /\{input: Story\}.*as `expected`/,
  ],
  ["an empty input", "input,expected\n,4\n", /c.csv:2: .*nothing in "input"/],
  ["only a header", "input,expected\n", /no cases in c.csv/],
  ["nothing", "", /no cases in c.csv/],
  ["too many columns", `${Array.from({ length: 100_000 }, (_, i) => `c${i}`)}\n1\n`, /limit of 1,000 columns/],
])("a file with %s is refused with the cause", async (_name, content, message) => {
  await expect(pairs(content)).rejects.toThrow(message);
});
