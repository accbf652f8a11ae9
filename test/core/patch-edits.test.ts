import { describe, expect, it } from "vitest";
import { changeLines, diffStat } from "../../core/patch/changes.ts";
import { applyEdits, type Edit } from "../../core/patch/edits.ts";
import { executable, treeOf } from "../support/text-trees.ts";

const append = (text: string): Edit => ({ action: "append", file: "p", text });
const replace = (find: string, text: string): Edit => ({ action: "replace", file: "p", find, text });

describe("applyEdits", () => {
  it.each([
    ["appends on a new line and ends it", "a", append("b"), "a\nb\n"],
    ["appends to an empty file", "", append("b\n"), "b\n"],
    ["appends with the file's endings", "a\r\n", append("b\nc"), "a\r\nb\r\nc\r\n"],
    ["takes $& as text", "a b", replace("a", "$& $1"), "$& $1 b"],
    ["replaces with the file's endings", "a\r\nb\r\n", replace("a\nb", "c\nd"), "c\r\nd\r\n"],
    ["removes a passage", "a\nb\n", replace("a\n", ""), "b\n"],
    [
      "finds a passage that was wrapped differently",
      "Be brief\nand kind.\n",
      replace("brief and", "so"),
      "Be so kind.\n",
    ],
    [
      "restores the file's indentation",
      "def f():\n    x = 1\n    return x\n",
      replace("x = 1\nreturn x\n", "x = 2\nif x:\n    return x\n"),
      "def f():\n    x = 2\n    if x:\n        return x\n",
    ],
  ])("%s", (_, before, edit, after) => {
    expect(applyEdits(treeOf({ p: before }), [edit])).toEqual({ tree: treeOf({ p: after }) });
  });

  it("applies edits in order, keeps modes and leaves its input alone", () => {
    const files = { p: executable("a\n"), q: "" };
    const before = treeOf(files);
    const edits: Edit[] = [
      append("b"),
      replace("b", "c"),
      { action: "delete", file: "q" },
      { action: "create", file: "./r/s", text: "" },
    ];
    expect(applyEdits(before, edits)).toEqual({ tree: treeOf({ p: executable("a\nc\n"), "r/s": "" }) });
    expect(before).toEqual(treeOf(files));
  });

  it.each<[Edit, RegExp]>([
    [replace("a", "b"), /more than once in p; include more/],
    [replace("a  a", "b"), /more than once/],
    [replace("z", "b"), /does not occur in p; copy/],
    [replace("", "b"), /use "append"/],
    [{ action: "replace", file: "p", find: "a a a" }, /give the new text/],
    [{ action: "append", file: "agent/p", text: "b" }, /does not exist \(the nearest is p\)/],
    [{ action: "create", file: "p", text: "b" }, /already exists/],
    [{ action: "create", file: "../q", text: "b" }, /leaves the harness/],
    [{ action: "create", file: "p/q", text: "b" }, /both a file and the folder/],
    [{ action: "delete", file: "p", find: "a" }, /removes all of p/],
  ])("tells the model how to mend %j", (edit, message) => {
    expect(applyEdits(treeOf({ p: "a a a" }), [edit])).toEqual({ problem: expect.stringMatching(message) });
  });
});

describe("changes", () => {
  const lines = (before: string, after: string, path = "p") =>
    changeLines(treeOf({ [path]: before }), treeOf({ [path]: after }));

  it("has one fingerprint wherever a change stands and however it is spaced", () => {
    expect(lines("a\n", "a\nbe brief\n")).toHaveLength(1);
    expect(lines("a\n", "a\nbe brief\n")).toEqual(lines("x\ny", "  be   brief\r\n\r\nx\r\ny\r\n"));
  });

  it("tells paths and signs apart", () => {
    expect(lines("", "a\n")).not.toEqual(lines("a\n", ""));
    expect(lines("", "a\n")).not.toEqual(lines("", "a\n", "q"));
  });

  it("counts files and lines", () => {
    const stat = diffStat(treeOf({ a: "1\n2\n", b: "1\n", c: "" }), treeOf({ a: "1\n3\n4\n", c: "" }));
    expect(stat).toEqual({ files: ["a", "b"], added: 2, removed: 2 });
  });
});
