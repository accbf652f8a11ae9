import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { syntaxProblem } from "../../adapters/syntax/parse.ts";
import { type Files, treeOf } from "../support/text-trees.ts";

const problem = (before: Files, after: Files) => syntaxProblem(treeOf(before), treeOf(after));

it.each([
  ["a.json", '\uFEFF{"a": 1}', '{\n"a": 1,\n}', 3],
  ["b.json", "[]", "[\n1,\noops,\n2\n]", 3],
  ["c.json", "[]", "[\n1,\n", 2],
  ["a.jsonl", "{}\r\n\r\n{}\r\n", "{}\n{\n{}\n", 2],
  ["a.yml", "a: !custom 1\n---\nb: 2\n", "a: 1\nb: c: d\n", 2],
  ["a.mjs", "import a from 'a';\nawait a();\n", "let a;\nlet b = ;\n", 2],
  ["a.cjs", "if (done) return;\n", "let a;\nlet b: number;\n", 2],
  ["a.ts", "const a = <T>(b: T) => b;\n", "type A = 1;\ninterface {\n", 2],
  ["a.tsx", "const a = <b>{c as string}</b>;\n", "\nconst a = <b></c>;\n", 2],
  ["a.py", "print('é\\d')\n", "if a:\nprint(1)\n", 2],
  ["agent", "#!/usr/bin/env python3\npass\n", "#!/usr/bin/env python3\ndef (\n", 2],
  ["a.sh", "a=(1 2)\nshopt -s extglob\nls !(a)\n", "echo\nfi\n", 2],
  ["run", "#!/bin/sh\necho\n", "#!/bin/sh\necho\ndone\n", 3],
])("names the line at which %s stops parsing", async (path, good, bad, line) => {
  expect(await problem({}, { [path]: good })).toBeUndefined();
  const message = await problem({ [path]: good }, { [path]: bad });
  expect(message).toMatch(new RegExp(`^${path} does not parse at line ${line} \\(.+\\); fix its syntax\\.$`));
});

it("does not hold a file that was broken before against the patch", async () => {
  expect(await problem({ "a.json": "{{a}}" }, { "a.json": "{{b}}" })).toBeUndefined();
  expect(await problem({ "a.json": "{{a}}" }, { "b.json": "{{a}}" })).toBeUndefined();
});

it("leaves prose, deleted files and unknown interpreters alone", async () => {
  expect(await problem({ "a.py": "pass" }, { "a.md": "def (", "a.sh": "#!/usr/bin/fish\nfi" })).toBeUndefined();
});

it("runs nothing", async () => {
  const dir = mkdtempSync(join(tmpdir(), "ratchet-syntax-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const after = { "a.py": `open("${dir}/py", "w")`, "a.sh": `set +n\necho $(touch ${dir}/sh)` };
  expect(await problem({}, after)).toBeUndefined();
  expect(readdirSync(dir)).toEqual([]);
});

it("skips Python on a machine that has none", async () => {
  vi.stubEnv("PATH", join(tmpdir(), "ratchet-no-such-folder"));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await problem({}, { "a.py": "def (" })).toBeUndefined();
});
