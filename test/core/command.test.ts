import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { CaseRow } from "../../core/case.ts";
import { checkCommand, fillCommand } from "../../core/command.ts";
import { folderWith } from "../support/folder-with.ts";

const row: CaseRow = {
  id: "c1",
  input: "why?",
  inputColumn: "question",
  expected: "because",
  vars: { "Home Town": "Oslo" },
  answers: { keyword: "k" },
  mustPass: false,
  source: "c.csv:2",
};

/** The arguments that a real shell hands to a command. */
function argumentsOf(words: string, c: CaseRow, cwd?: string): string[] {
  const command = fillCommand(`printf '%s\\0' ${words}`, c);
  return execFileSync("/bin/sh", ["-c", command], { cwd, encoding: "utf8" }).split("\0").slice(0, -1);
}

test.each<[string, (text: string) => string[]]>([
  ["{{input}} end", (text) => [text, "end"]],
  [`"{{input}}" '{{input}}'`, (text) => [text, text]],
  [`--q={{input}}x "it's {{input}}!" 'say "{{input}}"'`, (text) => [`--q=${text}x`, `it's ${text}!`, `say "${text}"`]],
  [`\\"{{input}} "\\"{{input}}" "\${{input}}"`, (text) => [`"${text}`, `"${text}`, `$${text}`]],
  [`"$(printf %s. {{input}}){{input}}"`, (text) => [`${text}.${text}`]],
  ['"`printf %s. {{input}}`"', (text) => [`${text}.`]],
  ["a # it's {{input}}\nprintf '%s\\0' {{input}}", (text) => ["a", text]],
])("in %j any text stays one argument", (words, wanted) => {
  const cwd = folderWith({ "matches-a-glob": "" });
  const piece = fc.constantFrom(..."'\"\\`$ \t\n*?~#;&|(){}!=-aé😀", "$(echo x)", "$HOME", "{{id}}", "$&", "'\\''");
  fc.assert(
    fc.property(fc.string({ unit: piece }), (input) => {
      expect(argumentsOf(words, { ...row, input }, cwd)).toEqual(wanted(input));
    }),
    { seed: 7, numRuns: 60, examples: [[""]] },
  );
});

test("a column goes by its own name, in any letter case", () => {
  const words = "{{question}} {{ input }} {{id}} {{home_town}}";
  checkCommand(words, [row]);
  expect(argumentsOf(words, row)).toEqual(["why?", "why?", "c1", "Oslo"]);
});

test("a command with no column is left as it is", () => {
  const command = `awk '{{print $1}}' | tool --format "{{.Name}}" \\`;
  expect(fillCommand(command, row)).toBe(command);
});

test("a column that only some rows of a file have is empty in the others", () => {
  const bare = { ...row, vars: {}, source: "c.csv:3" };
  checkCommand("{{home town}}", [row, bare]);
  expect(argumentsOf("{{home town}}", bare)).toEqual([""]);
  expect(() => checkCommand("{{home town}}", [row, { ...bare, source: "d.csv:2" }])).toThrow(/d.csv has no such/);
});

test.each([
  ["run {{expected}}", row, /must never see/],
  ["run {{answer}}", row, /must never see/],
  ["run {{keyword}}", row, /must never see/],
  ["run {{town}}", row, /c.csv has no such column.*\{\{question\}\}, \{\{id\}\}, \{\{Home Town\}\}/],
  ["run <<EOF\n{{input}}\nEOF", row, /here-document/],
  ["run {{input}}", { ...row, input: "a\0b" }, /c.csv:2: .*command line/],
  ["run {{input}}", { ...row, input: "a".repeat(200_000) }, /c.csv:2: .*command line/],
])("%j is refused (%#)", (command, c, message) => {
  expect(() => checkCommand(command, [c])).toThrow(message);
});
