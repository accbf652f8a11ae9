import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { InputError } from "../../core/errors.ts";
import { applyDiff, parseDiff, unifiedDiff } from "../../core/patch/unified.ts";
import type { Tree } from "../../core/tree.ts";
import { executable, type Files, treeOf } from "../support/text-trees.ts";

const root = mkdtempSync(join(tmpdir(), "ratchet-diff-"));
afterAll(() => rmSync(root, { recursive: true }));

function write(tree: Tree, dir = mkdtempSync(join(root, "tree-"))): string {
  for (const [path, file] of tree) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), file.content, { mode: file.executable ? 0o755 : 0o644 });
  }
  return dir;
}

function read(dir: string): Tree {
  const paths = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((path) =>
    statSync(join(dir, path)).isFile(),
  );
  const isExecutable = (path: string) => (statSync(join(dir, path)).mode & 0o100) !== 0;
  return new Map(
    paths.map((path) => [path, { content: readFileSync(join(dir, path)), executable: isExecutable(path) }]),
  );
}

function run(cwd: string, command: string, input = ""): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CEILING_DIRECTORIES: root, TZ: "EST5" };
  const { stdout, stderr } = spawnSync("sh", ["-c", command], { cwd, env, input, encoding: "utf8" });
  expect(stderr).toBe("");
  return stdout;
}

/** Commits both trees, then runs a git command. */
function fromGit(before: Tree, after: Tree, command: string, message = "Change"): string {
  const dir = write(before);
  const commit = "git add -A && git -c user.name=a -c user.email=a@example.com commit -q -F -";
  run(dir, `git init -q -b main && ${commit} && git rm -rq .`, "First");
  return run(write(after, dir), `${commit} && ${command}`, message);
}

const apply = (tree: Tree, text: string, prefix?: string) => applyDiff(tree, parseDiff(text, "fix.diff"), { prefix });
const problem = (text: RegExp) => ({ problem: expect.stringMatching(text) });

const numbers = Array.from({ length: 30 }, (_, i) => `${i}\n`).join("");
const plainBefore = { "p.md": "a\n\nb \n-- c\n\n", "sub/gone": "bye\n", "sub/n": numbers, "my file": "x" };
const plainAfter = { "p.md": "a\n\nb \n++ c\n\n", "sub/né": "hi\n", "sub/n": `top\n${numbers}end`, "my file": "y" };
const before = treeOf({ ...plainBefore, run: "go\n", crlf: "a\r\nb\r\n", old: "moved\n".repeat(9), clash: "file\n" });
const after = treeOf({
  ...plainAfter,
  run: executable("go\n"),
  crlf: "a\r\nB\r\n",
  "new/name": "moved\n".repeat(9),
  "clash/inside": "folder\n",
  'tab\t"quote"': executable("odd\n"),
  "empty file": "",
});

describe("unifiedDiff", () => {
  it("writes what git applies", () => {
    const dir = write(before);
    run(dir, "git apply --whitespace=nowarn", unifiedDiff(before, after));
    expect(read(dir)).toEqual(after);
  });

  it("notes a binary file", () => {
    expect(unifiedDiff(treeOf({}), treeOf({ a: Buffer.from([0]) }))).toContain("Binary files /dev/null and b/a differ");
  });

  it("round-trips any text through git and through applyDiff", () => {
    const line = fc.constantFrom("a\n", "b\n", "c\n", "\n", "-- \n", "a\r\n", "```\n", "@@ x\n", "++ y\n", "z");
    const text = fc.array(line, { maxLength: 25, size: "max" }).map((lines) => lines.join(""));
    const tree = fc.dictionary(fc.constantFrom("f", "a/g", "b/h i"), text).map(treeOf);
    let runs = 0;
    fc.assert(
      fc.property(tree, tree, (old, now) => {
        const diff = unifiedDiff(old, now);
        fc.pre(diff !== "");
        expect(apply(old, diff)).toEqual({ tree: now });
        if (runs++ % 20 > 0) return;
        const dir = write(old);
        run(dir, "git apply --whitespace=nowarn", diff);
        expect(read(dir)).toEqual(now);
      }),
      { seed: 3, numRuns: 400 },
    );
  });
});

describe("a diff that a person submits", () => {
  it.each([
    "git diff HEAD~",
    "git diff --no-renames -U0 HEAD~",
    "git diff --no-prefix HEAD~",
    "git diff --src-prefix=c/ --dst-prefix=w/ HEAD~",
    "git format-patch -1 --stdout",
    "git show",
  ])("applies from %s", (command) => {
    expect(apply(before, fromGit(before, after, command))).toEqual({ tree: after });
  });

  it("applies from diff -ruN", () => {
    const dir = write(treeOf({}));
    write(treeOf(plainBefore), join(dir, "agent"));
    write(treeOf(plainAfter), join(dir, "agent.new"));
    expect(apply(treeOf(plainBefore), run(dir, "diff -ruN agent agent.new"))).toEqual({ tree: treeOf(plainAfter) });
    expect(() => parseDiff(run(dir, "diff -ru agent agent.new"), "fix.diff")).toThrow(
      /line \d+ names a new or deleted/,
    );
  });

  it.each(["p.orig p", "p p.new", "./p copy/p"])("applies from diff -u %s", (names) => {
    const [old = "", now = ""] = names.split(" ");
    const diff = run(write(treeOf({ [old]: "a\n", [now]: "b\n" })), `diff -u ${names}`);
    expect(apply(treeOf({ p: "a\n" }), diff)).toEqual({ tree: treeOf({ p: "b\n" }) });
  });

  const subject = "Répondre en français when the customer writes in French, whatever the shop's language";
  const mail = () =>
    fromGit(treeOf(plainBefore), treeOf(plainAfter), "git format-patch -1 --stdout", `${subject}\n\n--- x\n@@ y\n`);

  it.each<[string, (text: string) => string]>([
    ["a BOM", (text) => `\uFEFF${text}`],
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["trailing blanks stripped", (text) => text.replace(/[ \t]+$/gm, "")],
    ["a Markdown fence", (text) => `Here:\n\n\`\`\`diff\n${text}\`\`\`\n- a note\n`],
  ])("survives %s, subject and all", (_, mangle) => {
    const diff = parseDiff(mangle(mail()), "fix.diff");
    expect(diff.subject).toBe(subject);
    expect(applyDiff(treeOf(plainBefore), JSON.parse(JSON.stringify(diff)))).toEqual({ tree: treeOf(plainAfter) });
  });

  const change = (path: string) => `--- a/${path}\n+++ b/${path}\n@@ -1,2 +1,2 @@\n-a\n+b\n \n`;
  const create = (path: string) => `--- /dev/null\n+++ ${path}\n@@ -0,0 +1 @@\n+b\n`;

  it.each<[string, Files, string, Files]>([
    ["a CRLF file keeps its endings", { p: "a\r\n\r\n" }, change("p"), { p: "b\r\n\r\n" }],
    ["its last blank line may be trimmed", { p: "a\n\n" }, change("p").trimEnd(), { p: "b\n\n" }],
    ["blanks may follow it", { p: "a\n\n" }, `${change("p")}   \n`, { p: "b\n\n" }],
    ["its lines may end in CR", { p: "a\n\n" }, change("p").replaceAll("\n", "\r"), { p: "b\n\n" }],
    ["its line numbers may be off", { p: "x\na\n\n" }, change("p"), { p: "x\nb\n\n" }],
    ["it may name the harness folder", { p: "a\n\n" }, change("agent/p"), { p: "b\n\n" }],
    ["it may do so for a new file", {}, create("b/agent/p"), { p: "b\n" }],
    ["a folder of that name comes first", { "agent/p": "a\n\n" }, change("agent/p"), { "agent/p": "b\n\n" }],
    ["it may name both folders", { "agent/p": "a\n\n" }, change("agent/agent/p"), { "agent/p": "b\n\n" }],
  ])("applies: %s", (_, old, diff, now) => {
    expect(apply(treeOf(old), diff, "./agent/")).toEqual({ tree: treeOf(now) });
  });

  it.each([
    [create("/srv/p"), /absolute or leaves/],
    [create("b/../p"), /absolute or leaves/],
    [create("b/.git/config"), /belongs to git/],
    [create("b/p"), /p already exists/],
    [create("b/p/q"), /both a file and the folder/],
    [change("q"), /q is not in the harness/],
    [change("p").replace("-a", "-x"), /does not match p/],
    [change("agent/p") + change("README.md"), /README.md is outside the harness folder/],
  ])("has a problem with %j", (diff, message) => {
    expect(apply(treeOf({ p: "a\n\n" }), diff, "agent")).toEqual(problem(message));
  });

  it("has a problem with binary files and links", () => {
    const [old, now] = [treeOf({ p: "a" }), treeOf({ p: "a", logo: Buffer.from([0, 1]) })];
    expect(apply(old, fromGit(old, now, "git diff HEAD~"))).toEqual(problem(/^logo is a binary file/));
    expect(apply(old, fromGit(old, now, "git diff --binary HEAD~"))).toEqual(problem(/^logo is a binary file/));
    const link = fromGit(old, now, "ln -s p link && git add link && git diff --cached");
    expect(apply(old, link)).toEqual(problem(/^link is a symbolic link/));
  });

  it.each([
    ["nothing", "", /it is empty/],
    ["prose", "Please be brief.\n", /no line starts a change/],
    ["a hunk with no file", "@@ -1 +1 @@\n-a\n+b\n", /line 1 has no "---"/],
    ["a hunk with no numbers", "--- p\n+++ p\n@@\n-a\n", /line 3 is no hunk header/],
    ["counts that are too high", "--- p\n+++ p\n@@ -1,9 +1,9 @@\n-a\n+b\n", /line 3/],
    ["counts that are too low", "--- p\n+++ p\n@@ -1 +1 @@\n-a\n+b\n\n+c\n", /line 7/],
    ["UTF-16", Buffer.from(change("p"), "utf16le").toString(), /UTF-16/],
    ["more than 5 MB", "x".repeat(6_000_000), /5 MB/],
  ])("is refused when it holds %s", (_, text, message) => {
    const parse = () => parseDiff(text, "fix.diff");
    expect(parse).toThrow(InputError);
    expect(parse).toThrow(new RegExp(`^fix\\.diff .*${message.source}`));
  });
});
