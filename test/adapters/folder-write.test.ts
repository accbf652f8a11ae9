import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { readFolder } from "../../adapters/folder/read.ts";
import { exportTree, updateFolder } from "../../adapters/folder/write.ts";
import { InputError, RatchetError } from "../../core/errors.ts";
import type { Tree } from "../../core/tree.ts";

const treeOf = (texts: Record<string, string>): Tree =>
  new Map(
    Object.entries(texts).map(([path, text]) => [
      path,
      { content: Buffer.from(text), executable: text.startsWith("#!") },
    ]),
  );

async function folderOf(texts: Record<string, string>): Promise<string> {
  const dir = fs.mkdtempSync(join(tmpdir(), "ratchet-write-"));
  onTestFinished(() => fs.rmSync(dir, { recursive: true, force: true }));
  await exportTree(dir, treeOf(texts));
  return dir;
}

const update = (dir: string, from: Record<string, string>, to: Record<string, string>) =>
  updateFolder(dir, treeOf(from), treeOf(to));
const treeIn = async (dir: string) => (await readFolder(dir)).tree;

describe("updateFolder", () => {
  it("changes only what differs, and removes only the folders that it emptied", async () => {
    const from = { same: "1", edited: "1", "old/deep/x": "1", "kept/x": "1" };
    const dir = await folderOf({ ...from, "kept/mine": "1" });
    fs.mkdirSync(join(dir, "empty"));
    const { ino } = fs.statSync(join(dir, "same"));
    expect(await update(dir, from, { same: "1", edited: "2", "new/x": "#!" })).toEqual({
      written: ["edited", "new/x"],
      removed: ["kept/x", "old/deep/x"],
    });
    expect(await treeIn(dir)).toEqual(treeOf({ same: "1", edited: "2", "new/x": "#!", "kept/mine": "1" }));
    expect(fs.readdirSync(dir).sort()).toEqual(["edited", "empty", "kept", "new", "same"]);
    expect(fs.statSync(join(dir, "same")).ino).toBe(ino);
  });

  it("replaces a file whole, so that a reader keeps the old content", async () => {
    const dir = await folderOf({ a: "old" });
    const reader = fs.openSync(join(dir, "a"), "r");
    await update(dir, { a: "old" }, { a: "new" });
    expect(fs.readFileSync(reader, "utf8")).toBe("old");
    fs.closeSync(reader);
  });

  it.each([
    [0o666, "1", "2", 0o666],
    [0o640, "1", "#!", 0o750],
    [0o750, "#!", "2", 0o640],
    [0o744, "#!", "#!2", 0o744],
  ])("keeps the other permission bits (%#)", async (before, from, to, after) => {
    const dir = await folderOf({ a: from });
    fs.chmodSync(join(dir, "a"), before);
    await update(dir, { a: from }, { a: to });
    expect(fs.statSync(join(dir, "a")).mode & 0o777).toBe(after);
  });

  it("turns a file into a folder and back, and can be repeated", async () => {
    const [from, to] = [
      { a: "1", "b/c/d": "1" },
      { "a/x": "2", b: "2" },
    ];
    const dir = await folderOf(from);
    await update(dir, from, to);
    await update(dir, from, to);
    expect(await treeIn(dir)).toEqual(treeOf(to));
  });

  it.each(["mine", "mine/x", "own"])("writes nothing when %s would displace a file of the user's", async (path) => {
    const before = { a: "1", mine: "1", "own/x": "1" };
    const dir = await folderOf(before);
    await expect(update(dir, { a: "1" }, { a: "2", [path]: "2" })).rejects.toThrow(/Move it away/);
    expect(await treeIn(dir)).toEqual(treeOf(before));
  });

  it.each(["../x", "z/../../x", "", ".git/config", ".env", "z\0"])("writes nothing for the path %j", async (path) => {
    const dir = await folderOf({ "agent/a": "1" });
    await expect(update(join(dir, "agent"), { a: "1" }, { a: "2", [path]: "2" })).rejects.toThrow(RatchetError);
    expect(await treeIn(dir)).toEqual(treeOf({ "agent/a": "1" }));
  });

  it("refuses an absolute path", async () => {
    const dir = await folderOf({});
    await expect(update(dir, {}, { [join(dir, "x")]: "1" })).rejects.toThrow("may not hold such a path");
  });

  it("neither writes nor removes through a link to the outside, but removes such a link", async () => {
    const outside = await folderOf({ x: "1" });
    const dir = await folderOf({});
    fs.symlinkSync(outside, join(dir, "lib"));
    fs.symlinkSync(join(outside, "x"), join(dir, "link"));
    await expect(update(dir, {}, { "lib/new": "2" })).rejects.toThrow("outside");
    await expect(update(dir, { "lib/x": "1" }, {})).rejects.toThrow("outside");
    await expect(update(dir, { link: "1" }, { link: "2" })).rejects.toThrow("outside");
    await update(dir, { link: "1" }, {});
    expect(fs.readdirSync(dir)).toEqual(["lib"]);
    expect(await treeIn(outside)).toEqual(treeOf({ x: "1" }));
  });

  it("writes through a link that stays inside, unless its two names disagree", async () => {
    const dir = await folderOf({ a: "1" });
    fs.symlinkSync("a", join(dir, "b"));
    await expect(update(dir, { a: "1", b: "1" }, { a: "2", b: "3" })).rejects.toThrow("different content");
    await update(dir, { a: "1", b: "1" }, { a: "2", b: "2" });
    expect(fs.readlinkSync(join(dir, "b"))).toBe("a");
    expect(await treeIn(dir)).toEqual(treeOf({ a: "2", b: "2" }));
  });
});

describe("exportTree", () => {
  it("makes a new folder, and refuses a file or a folder that holds something", async () => {
    const dir = await folderOf({ file: "1" });
    const tree = treeOf({ "bin/run": "#!", a: "1" });
    await expect(exportTree(dir, tree)).rejects.toThrow(InputError);
    await expect(exportTree(join(dir, "file"), tree)).rejects.toThrow(InputError);
    await exportTree(join(dir, "new/deep"), tree);
    expect(await treeIn(join(dir, "new/deep"))).toEqual(tree);
  });
});
