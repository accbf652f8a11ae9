import fc from "fast-check";
import { expect, test } from "vitest";
import { RatchetError } from "../../core/errors.ts";
import { applyEdits } from "../../core/patch/edits.ts";
import { mergeTrees } from "../../core/patch/merge.ts";
import { folderClashes, pathProblem } from "../../core/patch/paths.ts";
import { applyDiff, parseDiff, unifiedDiff } from "../../core/patch/unified.ts";
import { treeHash } from "../../core/tree.ts";
import { textsOf, treeOf } from "../support/text-trees.ts";
import { seeded } from "./seeded.ts";

const PATHS = ["f", "a/g", "b/f", "d", "d/e", "é x.txt", 'q"t', "t\tab", "dev/null", "back\\slash", "end "];
const LINES = [
  "a\n",
  "b\n",
  "\n",
  " \n",
  "a\r\n",
  "\ufeffa\n",
  "--- a/f\n",
  "diff --git a/f b/f\n",
  "\\ No newline\n",
  "$&\n",
  "😀\n",
  "z",
  "\r",
];
const text = fc.array(fc.constantFrom(...LINES), { maxLength: 10 }).map((lines) => lines.join(""));
const file = fc.record({ content: text.map((each) => Buffer.from(each)), executable: fc.boolean() });
const tree = fc
  .dictionary(fc.constantFrom(...PATHS), file, { maxKeys: 4 })
  .map(treeOf)
  .filter((each) => folderClashes(each).length === 0);
const plain = (files) =>
  Object.fromEntries([...files].map(([path, { content, executable }]) => [path, [content.toString(), executable]]));
const isSafe = (files) => folderClashes(files).length === 0 && ![...files.keys()].some(pathProblem);

test("the diff of any two trees turns the one into the other, whatever their names, modes and line ends", () => {
  fc.assert(
    fc.property(tree, tree, (old, now) => {
      fc.pre(treeHash(old) !== treeHash(now));
      const applied = applyDiff(old, parseDiff(unifiedDiff(old, now), "the diff"));
      expect(applied.problem ?? plain(applied.tree)).toEqual(plain(now));
    }),
    seeded(150),
  );
});

test("a damaged diff is refused in words or gives a safe tree, and leaves the tree that it was given alone", () => {
  const bits = [
    "",
    "../",
    "/",
    ".git/",
    "\n",
    "@@ -1,9 +0,0 @@\n",
    "+++ b/../x\n",
    "rename to .git/config\n",
    '"',
    "\0",
    "9",
  ];
  const cuts = fc.array(fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom(...bits)), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(tree, tree, cuts, (old, now, damage) => {
      let diff = unifiedDiff(old, now);
      for (const [n, length, bit] of damage) {
        const at = n % (diff.length + 1);
        diff = diff.slice(0, at) + bit + diff.slice(at + length);
      }
      const before = treeHash(old);
      let applied: ReturnType<typeof applyDiff>;
      try {
        applied = applyDiff(old, parseDiff(diff, "the diff"));
      } catch (error) {
        if (!(error instanceof RatchetError)) throw error;
        applied = { problem: error.message };
      }
      expect("tree" in applied ? isSafe(applied.tree) : applied.problem.length > 0).toBe(true);
      expect(treeHash(old)).toBe(before);
    }),
    seeded(150),
  );
});

test("a model's edits apply all or not at all, and touch only the files that they name", () => {
  const edit = fc.record(
    {
      action: fc.constantFrom("append", "replace", "create", "delete"),
      file: fc.constantFrom("f", "f", "d", "d/e", "a/g", "../f", "/f", ".git/x", "", "."),
      find: text,
      text,
    },
    { requiredKeys: ["action", "file"] },
  );
  fc.assert(
    fc.property(tree, fc.array(edit, { maxLength: 3 }), (old, edits) => {
      const before = treeHash(old);
      const applied = applyEdits(old, edits);
      expect(treeHash(old)).toBe(before);
      if ("problem" in applied) return;
      const others = (files) => plain([...files].filter(([path]) => !edits.some((each) => each.file === path)));
      expect([isSafe(applied.tree), others(applied.tree)]).toEqual([true, others(old)]);
    }),
    seeded(150),
  );
});

test("a replacement changes its passage alone, and keeps the file's line ends", () => {
  const lines = fc.array(fc.constantFrom("a", "  b", "", "$1 $&", "😀"), { maxLength: 4 });
  fc.assert(
    fc.property(lines, lines, lines, fc.constantFrom("\n", "\r\n"), (above, added, below, ending) => {
      const fileWith = (middle) => [...above, ...middle, ...below, ""].join(ending);
      const edit = { action: "replace", file: "f", find: "old\nlines", text: ["new", ...added].join("\n") };
      expect(textsOf(applyEdits(treeOf({ f: fileWith(["old", "lines"]) }), [edit]).tree)).toEqual({
        f: fileWith(["new", ...added]),
      });
    }),
    seeded(100),
  );
});

test("a merge with an unchanged side gives the other side, and any merge gives a tree that can be written", () => {
  fc.assert(
    fc.property(tree, tree, tree, (base, ours, theirs) => {
      for (const sides of [
        [base, ours],
        [ours, base],
        [ours, ours],
      ]) {
        const merged = mergeTrees(base, ...sides);
        expect([plain(merged.tree), merged.conflicts]).toEqual([plain(ours), []]);
      }
      expect(isSafe(mergeTrees(base, ours, theirs).tree)).toBe(true);
    }),
    seeded(100),
  );
});
