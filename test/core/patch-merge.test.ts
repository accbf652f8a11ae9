import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { mergeTrees } from "../../core/patch/merge.ts";
import { executable, type Files, textsOf, treeOf } from "../support/text-trees.ts";

const merge = (base: Files, ours: Files, theirs: Files) => mergeTrees(treeOf(base), treeOf(ours), treeOf(theirs));

function mergeText(base: string, ours: string, theirs: string) {
  const { tree, conflicts } = merge({ f: base }, { f: ours }, { f: theirs });
  return { text: textsOf(tree).f, conflict: conflicts.length > 0 };
}

describe("merging lines", () => {
  it.each([
    ["neighbouring edits", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"],
    ["an edit and an append", "a\n", "a\nrule\n", "A\n", "A\nrule\n"],
    ["two appends, ours first", "a\n", "a\nours\n", "a\ntheirs\n", "a\nours\ntheirs\n"],
    ["an append that theirs contains", "a\n", "a\nx\nz\n", "a\nx\ny\nz\n", "a\nx\ny\nz\n"],
    ["an append that ours contains", "a\n", "a\nx\ny\n", "a\ny\n", "a\nx\ny\n"],
    ["one change made twice", "a\nb\nc\n", "a\nB\nc\n", "a\nB\nC\n", "a\nB\nC\n"],
    ["one append made twice, beside an edit", "a\n", "a\nrule\n", "b\nrule\n", "b\nrule\n"],
    ["one insertion among repeated lines", "a\n\nz\n", "a\n\nx\n\nz\n", "A\n\nx\n\nZ\n", "A\n\nx\n\nZ\n"],
    ["overlapping deletions", "a\nb\nc\nd\n", "c\nd\n", "a\nd\n", "d\n"],
    ["appends after a missing final newline", "a", "a\nours\n", "a\ntheirs", "a\nours\ntheirs\n"],
    ["a side that converted its endings", "a\nb\n", "a\nB\nc\n", "a\r\nb\r\n", "a\r\nB\r\nc\r\n"],
    ["a side that gained a BOM", "a\n", "A\n", "\uFEFFa\nb\n", "\uFEFFA\nb\n"],
    ["mixed endings", "a\r\nb\nc\nd\n", "a\r\nB\nc\nd\n", "a\r\nb\nC\nd\n", "a\r\nB\nC\nd\n"],
  ])("has no conflict over %s", (_, base, ours, theirs, text) => {
    expect(mergeText(base, ours, theirs)).toEqual({ text, conflict: false });
  });

  it.each([
    ["one line of a rewritten block", "a\nb\nc\n", "A\nB\nC\n", "a\nX\nc\n", "A\nX\nC\n"],
    ["a line that ours edited and added to", "Be brief.\n", "Be very brief.\nrule\n", "Be kind.\n", "Be kind.\nrule\n"],
    ["a line that they deleted", "a\nb\n", "A\nB\n", "a\n", "A\n"],
    ["a line that ours deleted", "a\nb\n", "a\n", "a\nB\n", "a\nB\n"],
    ["a block that they deleted around our insertion", "a\nb\nc\n", "a\nx\nb\nc\n", "c\n", "c\n"],
  ])("gives theirs only %s", (_, base, ours, theirs, text) => {
    expect(mergeText(base, ours, theirs)).toEqual({ text, conflict: true });
  });

  it("combines any changes to different lines, and never loses a line of theirs", () => {
    const action = fc.constantFrom("keep", "keep", "edit", "delete");
    fc.assert(
      fc.property(fc.array(fc.tuple(action, action), { maxLength: 12 }), (plan) => {
        const line = (i: number, action: string, side: string) =>
          action === "delete" ? "" : `${String.fromCharCode(97 + i).repeat(12)}${action === "edit" ? side : ""}\n`;
        const base = plan.map((_, i) => line(i, "keep", "")).join("");
        const ours = plan.map(([action], i) => line(i, action, "1")).join("");
        const theirs = plan.map(([, action], i) => line(i, action, "2")).join("");
        const text = plan.map(([o, t], i) => (t === "keep" ? line(i, o, "1") : line(i, t, "2"))).join("");
        const conflict = plan.some(([o, t]) => o !== "keep" && t !== "keep" && (o === "edit" || t === "edit"));
        expect(mergeText(base, ours, theirs)).toEqual({ text, conflict });
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("counts a change once when theirs already has it, however the lines repeat", () => {
    const text = fc.array(fc.constantFrom("a\n", "b\n", "\n"), { maxLength: 8 }).map((lines) => lines.join(""));
    fc.assert(
      fc.property(text, text, (base, changed) => {
        const theirs = `new\n-\n${changed}`;
        expect(mergeText(`old\n-\n${base}`, `old\n-\n${changed}`, theirs)).toEqual({ text: theirs, conflict: false });
      }),
      { seed: 2, numRuns: 500 },
    );
  });

  it("finishes on a large file that one side reversed", () => {
    const lines = Array.from({ length: 50_000 }, (_, i) => `line ${i}\n`);
    const reversed = lines.toReversed().join("");
    expect(mergeText(lines.join(""), reversed, `${lines.join("")}end\n`).text === `${reversed}end\n`).toBe(true);
  });
});

describe("merging files", () => {
  const binary = (byte: number) => Buffer.from([0, byte]);

  it.each<[string, Files, Files, Files, Files, string[]]>([
    ["keeps what each side added", {}, { a: "1" }, { b: "2" }, { a: "1", b: "2" }, []],
    ["does not join two new files of one name", {}, { a: "1\n" }, { a: "2\n" }, { a: "2\n" }, ["a"]],
    ["keeps the new file that contains the other", {}, { a: "1\n2\n" }, { a: "2\n" }, { a: "1\n2\n" }, []],
    ["lets their deletion beat an edit", { a: "1" }, { a: "2" }, {}, {}, ["a"]],
    ["lets their edit beat a deletion", { a: "1" }, {}, { a: "2" }, { a: "2" }, ["a"]],
    ["deletes a file whose endings were merely converted", { a: "1\n" }, {}, { a: "1\r\n" }, {}, []],
    ["lets their file displace a folder", {}, { "a/b": "1" }, { a: "2" }, { a: "2" }, ["a/b"]],
    ["lets their folder displace a file", {}, { a: "1" }, { "a/b": "2" }, { "a/b": "2" }, ["a"]],
    ["takes their binary file whole", { a: binary(1) }, { a: binary(2) }, { a: binary(3) }, { a: binary(3) }, ["a"]],
    ["merges mode and content apart", { a: "1" }, { a: executable("1") }, { a: "2" }, { a: executable("2") }, []],
  ])("%s", (_, base, ours, theirs, merged, conflicts) => {
    expect(merge(base, ours, theirs)).toEqual({ tree: treeOf(merged), conflicts });
  });
});
