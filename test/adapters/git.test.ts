import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { type MirrorCommit, openMirror } from "../../adapters/git/mirror.ts";
import { type Tree, treeHash } from "../../core/tree.ts";

const [V1, V2, P1] = ["refs/tags/v1", "refs/tags/v2", "refs/patches/p1"];
const { PATH } = process.env;
const trees = new Map<string, Tree>();

function commitOf(ref: string, texts: Record<string, string>, parent?: string, message = ref): MirrorCommit {
  const tree = new Map(
    Object.entries(texts).map(([path, text]) => [
      path,
      { content: Buffer.from(text), executable: text.startsWith("#!") },
    ]),
  );
  trees.set(treeHash(tree), tree);
  return { ref, tree: treeHash(tree), parent, message, at: "2025-01-02T03:04:05.678Z" };
}

const first = commitOf(V1, { "a.txt": "one\r\n", run: "#!", ".gitattributes": "* text eol=lf", old: "" });
const history = [first, commitOf(P1, { "a.txt": "two" }, V1), commitOf(V2, { "a.txt": "two" }, V1)];

function setUp() {
  const home = mkdtempSync(join(tmpdir(), "ratchet-git-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const dir = join(home, ".ratchet/repo.git");
  const git = (...args: string[]) => execFileSync("git", args, { env: { PATH, GIT_DIR: dir }, encoding: "utf8" });
  return { home, dir, git, mirror: openMirror(dir, async (hash) => trees.get(hash) as Tree) };
}

afterEach(() => vi.unstubAllEnvs());

describe("update", () => {
  it("writes exact files, modes, parents and times, and points HEAD at the live version", async () => {
    const { mirror, git } = setUp();
    await mirror.update([...history, first], V2);
    expect(git("show", "v1:a.txt")).toBe("one\r\n");
    expect(git("ls-tree", "v1", "run")).toMatch(/^100755/);
    expect(git("ls-tree", "--name-only", "v2")).toBe("a.txt\n");
    expect(git("log", "--format=%an %at %s")).toBe(`Ratchet 1735787045 ${V2}\nRatchet 1735787045 ${V1}\n`);
    expect(git("for-each-ref", "--format=%(refname)")).toBe(`refs/heads/live\n${P1}\n${V1}\n${V2}\n`);
    await mirror.update(history, V1);
    expect(git("rev-parse", "HEAD")).toBe(git("rev-parse", "v1"));
    expect(await mirror.problems(history)).toEqual([]);
  });

  it("makes an empty repository when there is no version yet", async () => {
    const { mirror } = setUp();
    await mirror.update([], undefined);
    expect(await mirror.problems([])).toEqual([]);
  });

  it("treats paths and messages as data", async () => {
    const { mirror, git } = setUp();
    const paths = ['"quoted"', "--force", "a b/c\\d", "line\nbreak\ttab\r", "日本語/é"];
    const message = '--amend "$(x)"\ndone\nreset refs/tags/v9\n日本語\n';
    const commits = [commitOf(V1, Object.fromEntries(paths.map((path) => [path, path])), undefined, message)];
    await mirror.update(commits, V1);
    expect(git("ls-tree", "-rz", "--name-only", "v1").split("\0")).toEqual([...paths, ""]);
    expect(git("cat-file", "commit", "v1").endsWith(`\n\n${message}`)).toBe(true);
    expect(await mirror.problems(commits)).toEqual([]);
  });

  it("gives the same ids under any git config and variables, and leaves the user's repository alone", async () => {
    const [plain, hooked] = [setUp(), setUp()];
    await plain.mirror.update(history, V2);
    execFileSync("git", ["init", "-q", hooked.home], { env: { PATH } });
    const own = join(hooked.home, ".git");
    const before = readdirSync(own, { recursive: true });
    writeFileSync(join(hooked.home, ".gitconfig"), "[not even valid");
    const variables = {
      HOME: hooked.home,
      GIT_DIR: own,
      GIT_OBJECT_DIRECTORY: join(own, "objects"),
      GIT_INDEX_FILE: join(own, "index"),
      GIT_AUTHOR_NAME: "Someone",
      GIT_DEFAULT_HASH: "sha256",
      GIT_CONFIG_PARAMETERS: "'commit.gpgsign=true' 'core.autocrlf=true'",
      GIT_EDITOR: ":",
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "core.hooksPath",
      GIT_CONFIG_VALUE_0: "hooks",
      TZ: "Asia/Tokyo",
    };
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    await hooked.mirror.update(history, V2);
    expect(hooked.git("show-ref")).toBe(plain.git("show-ref"));
    expect(readdirSync(own, { recursive: true })).toEqual(before);
  });

  it("runs one git process and loads no tree when it is up to date", async () => {
    const { mirror, home, dir } = setUp();
    await mirror.update(history, V2);
    writeFileSync(join(home, "git"), `#!/bin/sh\necho >> '${home}/calls'\nPATH='${PATH}' exec git "$@"\n`, {
      mode: 0o755,
    });
    vi.stubEnv("PATH", home);
    await openMirror(dir, () => Promise.reject(new Error("loaded"))).update(history, V2);
    expect(readFileSync(join(home, "calls"), "utf8")).toBe("\n");
  });

  it("lets several writers create and fill the repository at once", async () => {
    const { mirror, dir } = setUp();
    const many = Object.fromEntries(Array.from({ length: 150 }, (_, index) => [`f${index}`, `${index}`]));
    const commits = [...history, commitOf("refs/bases/abc", many)];
    await Promise.all([4, 3, 4, 1, 4, 4].map((count) => mirror.update(commits.slice(0, count), V1)));
    expect(await mirror.problems(commits)).toEqual([]);
    expect(readdirSync(join(dir, ".."))).toEqual(["repo.git"]);
    expect(readdirSync(join(dir, "objects/pack"))).toEqual([]);
  });

  it("is not held up by lock files that a killed git left, or by packed refs", async () => {
    const { mirror, dir, git } = setUp();
    await mirror.update([first], V1);
    git("gc", "--quiet");
    for (const name of ["HEAD", "config", "packed-refs", "refs/heads/live", V2])
      writeFileSync(join(dir, `${name}.lock`), "");
    await mirror.update(history, V2);
    expect(git("rev-parse", "HEAD")).toBe(git("rev-parse", "v2"));
    expect(await mirror.problems(history)).toEqual([]);
  });

  it("restores a ref that is empty or whose commit is gone", async () => {
    const { mirror, dir } = setUp();
    await mirror.update(history, V1);
    writeFileSync(join(dir, V2), "");
    writeFileSync(join(dir, P1), `${"1".repeat(40)}\n`);
    await mirror.update(history, V1);
    expect(await mirror.problems(history)).toEqual([]);
  });

  it("says so when git is not installed", async () => {
    const { mirror, home, dir } = setUp();
    vi.stubEnv("PATH", home);
    await expect(mirror.update(history, V1)).rejects.toThrow(/no git on PATH. Install git/);
    expect(existsSync(dir)).toBe(false);
  });
});

describe("problems and rebuild", () => {
  it("reports moved, missing and unknown refs, which an update does not hide and a rebuild mends", async () => {
    const { mirror, git } = setUp();
    await mirror.update([first], V1);
    await mirror.update(history, V2);
    const before = git("show-ref");
    git("update-ref", V2, V1);
    git("tag", "v9", "v1");
    await mirror.update(history, V2);
    git("update-ref", "-d", P1);
    expect(await mirror.problems(history)).toEqual([
      `${P1} is missing`,
      `${V2} has other files or modes than the store`,
      `${V2} does not have ${V1} as its only parent`,
      "refs/tags/v9 is not in the ledger",
    ]);
    await mirror.rebuild(history, V2);
    expect(git("show-ref")).toBe(before);
  });

  it("reports a lost or corrupt file", async () => {
    const { mirror, git, dir } = setUp();
    await mirror.update(history, V2);
    const blob = git("rev-parse", "v1:a.txt").trim();
    const object = join(dir, "objects", blob.slice(0, 2), blob.slice(2));
    rmSync(object);
    expect(await mirror.problems(history)).toContain(`git fsck: missing blob ${blob}`);
    writeFileSync(object, "noise");
    expect((await mirror.problems(history)).join()).toContain("corrupt");
  });

  it("reports a repository that is absent or unreadable, and rebuilds it", async () => {
    const { mirror, dir } = setUp();
    expect(await mirror.problems([first])).toEqual([`${V1} is missing`]);
    mkdirSync(join(dir, "objects"), { recursive: true });
    expect(await mirror.problems(history)).toEqual([expect.stringContaining("cannot read")]);
    await expect(mirror.update(history, V2)).rejects.toThrow("delete that folder");
    await mirror.rebuild(history, V2);
    expect(await mirror.problems(history)).toEqual([]);
    expect(readdirSync(join(dir, ".."))).toEqual(["repo.git"]);
  });
});
