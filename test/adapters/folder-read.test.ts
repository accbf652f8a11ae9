import { execFileSync } from "node:child_process";
import { chmodSync, linkSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { leftOut, type ReadOptions, readFolder } from "../../adapters/folder/read.ts";
import { InputError } from "../../core/errors.ts";

function folderWith(files: string[], texts: Record<string, string> = {}): string {
  const dir = mkdtempSync(join(tmpdir(), "ratchet-read-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  for (const path of [...files, ...Object.keys(texts)]) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), texts[path] ?? path);
  }
  return dir;
}

const pathsIn = async (dir: string, options?: ReadOptions) => [...(await readFolder(dir, options)).tree.keys()].sort();

describe("what is read", () => {
  it("keeps bytes and the executable bit", async () => {
    const dir = folderWith([], { "run.sh": "a\r\n\0", "é/...": "" });
    chmodSync(join(dir, "run.sh"), 0o700);
    expect(Object.fromEntries((await readFolder(dir)).tree)).toEqual({
      "run.sh": { content: Buffer.from("a\r\n\0"), executable: true },
      "é/...": { content: Buffer.alloc(0), executable: false },
    });
  });

  it("leaves out private names at any depth, even when they are included by name", async () => {
    const secrets = [".env", "a/.env.local", "a/.git/config", ".ratchet/store.db", "ratchet.yaml", "a/ratchet.yml"];
    expect(await pathsIn(folderWith(["a/x", ...secrets]), { include: ["**", ...secrets] })).toEqual(["a/x"]);
    expect([...secrets, "a/.ENV"].every(leftOut)).toBe(true);
    expect([".gitignore", "env.py", "my-ratchet.yaml"].some(leftOut)).toBe(false);
  });

  it("leaves out dependencies, caches, virtualenvs and editor files", async () => {
    const clutter = [
      "a/node_modules/x",
      "__pycache__/x",
      "x.pyc",
      "py/pyvenv.cfg",
      ".DS_Store",
      ".x.swp",
      "x~",
      ".#x",
      "fix.diff",
    ];
    expect(await pathsIn(folderWith(["env/tools.py", ...clutter]))).toEqual(["env/tools.py"]);
  });

  it("agrees with git about nested, negated and parent ignore files", async () => {
    const files = ["a.log", "A.LOG", "top", "s/top", "s/keep.log", "s/build/x", "s/build/y.log", "build/x", "gen", "x"];
    const repository = folderWith(
      files.map((path) => `apps/agent/${path}`),
      {
        ".gitignore": "*.log\nbuild/\n/apps/agent/gen\n",
        "apps/agent/.gitignore": "\uFEFF/top\r\n",
        "apps/agent/s/.gitignore": "!keep.log\n!build/\n",
      },
    );
    const dir = join(repository, "apps/agent");
    const env = { PATH: process.env.PATH };
    execFileSync("git", ["init", "-q"], { cwd: repository, env });
    const listed = execFileSync("git", ["-c", "core.ignoreCase=false", "ls-files", "-o", "--exclude-standard"], {
      cwd: dir,
      env,
    });
    expect(await pathsIn(dir)).toEqual(listed.toString().trim().split("\n").sort());
  });

  it("uses only the folder's own ignore files when there is no repository", async () => {
    const dir = folderWith(["agent/a", "agent/b"], { ".gitignore": "a", "agent/.gitignore": "b" });
    expect(await pathsIn(join(dir, "agent"))).toEqual([".gitignore", "a"]);
  });

  it("drops the parents' rules when they ignore the folder itself", async () => {
    const dir = folderWith([".git/HEAD", "demo/agent/a.txt"], { ".gitignore": "demo/\n*.txt" });
    expect(await pathsIn(join(dir, "demo/agent"))).toEqual(["a.txt"]);
  });

  it("narrows by globs and bare folder names, and reports an include that matches nothing", async () => {
    const dir = folderWith(["agent/.a", "agent/big/x", "agent/t.md", "lib/a.py", "lib/b.js", "app/[id]/x", "other"]);
    const { tree, skipped } = await readFolder(dir, {
      include: ["./agent/", "lib/*.py", "app/[id]", "typo", "!**/*.md"],
      exclude: ["agent/big"],
    });
    expect([...tree.keys()]).toEqual(["agent/.a", "app/[id]/x", "lib/a.py"]);
    expect(skipped.map(({ path }) => path)).toEqual(["typo"]);
  });

  it("brings an ignored path back only when an include spells it out", async () => {
    const dir = folderWith(["a/x", "a/key.json", "dist/x", "dist/x.pyc"], { ".gitignore": "dist\nkey.json" });
    expect(await pathsIn(dir, { include: ["a", "**/*.json", "dist/**"] })).toEqual(["a/x", "dist/x"]);
  });
});

describe("links and special files", () => {
  it("keeps the cases out under every name", async () => {
    const dir = folderWith(["x", "cases.csv", "tasks/one/answer", "tasks/one/other"]);
    symlinkSync("cases.csv", join(dir, "soft"));
    linkSync(join(dir, "cases.csv"), join(dir, "hard"));
    symlinkSync("tasks/one", join(dir, "soft-task"));
    linkSync(join(dir, "tasks/one/answer"), join(dir, "hard-task"));
    const never = ["cases.csv", "tasks", "absent"].map((path) => join(dir, path));
    const { tree, skipped } = await readFolder(dir, { include: ["**"], never });
    expect([...tree.keys()]).toEqual(["x"]);
    expect(skipped.map(({ path }) => path)).toEqual(["hard", "hard-task", "soft", "soft-task"]);
  });

  it("reads linked files and folders as their content, under the same rules", async () => {
    const dir = folderWith(["agent/x", "shared/a", "shared/.env", "shared/cases.csv"]);
    symlinkSync("../shared", join(dir, "agent/lib"));
    symlinkSync("x", join(dir, "agent/y"));
    const { tree } = await readFolder(join(dir, "agent"), { never: [join(dir, "shared/cases.csv")] });
    expect([...tree].map(([path, file]) => `${path}=${file.content}`)).toEqual([
      "lib/a=shared/a",
      "x=agent/x",
      "y=agent/x",
    ]);
  });

  it("skips, with a reason, what it cannot or may not follow", async () => {
    const dir = folderWith(["vault", ".ratchet/store.db", "agent/key"], { "agent/.gitignore": "key" });
    symlinkSync("vault", join(dir, ".env"));
    const links = {
      broken: "absent",
      env: "../.env",
      ignored: "key",
      loop: "loop",
      store: "../.ratchet/store.db",
      up: "..",
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(dir, "agent", name));
    execFileSync("mkfifo", [join(dir, "agent/pipe")]);
    const { tree, skipped } = await readFolder(join(dir, "agent"));
    expect([...tree.keys()]).toEqual([".gitignore"]);
    expect(Object.fromEntries(skipped.map(({ path, why }) => [path, why]))).toEqual({
      broken: expect.stringContaining("broken"),
      env: expect.stringContaining(".env"),
      ignored: expect.stringContaining("ignored"),
      loop: expect.stringContaining("circular"),
      pipe: expect.stringContaining("FIFO"),
      store: expect.stringContaining(".ratchet"),
      up: expect.stringContaining("contains it"),
    });
  });

  it("reads a scratch copy that lies in .ratchet, but no link out of it", async () => {
    const dir = join(folderWith([".ratchet/scratch/x", ".ratchet/store.db"]), ".ratchet/scratch");
    symlinkSync("x", join(dir, "y"));
    symlinkSync("../store.db", join(dir, "z"));
    expect(await pathsIn(dir)).toEqual(["x", "y"]);
  });
});

describe("refusals", () => {
  it.each(["absent", "file", "empty"])("names harness.path when the folder is %s", async (name) => {
    const reading = readFolder(join(folderWith(["file", "empty/.env"]), name));
    await expect(reading).rejects.toThrow(InputError);
    await expect(reading).rejects.toThrow("harness.path");
  });

  it("names the folder with the most files", async () => {
    const dir = folderWith(["src/x", ...Array.from({ length: 10_000 }, (_, index) => `src/data/${index}`)]);
    await expect(readFolder(dir)).rejects.toThrow(/10,000 files.* src\/data\/.*harness\.include.*harness\.exclude/);
    expect(await pathsIn(dir, { exclude: ["src/data"] })).toEqual(["src/x"]);
  });

  it("names the folder with the most bytes", async () => {
    const dir = folderWith(["x", "models/weights"]);
    truncateSync(join(dir, "models/weights"), 201 * 1024 * 1024);
    await expect(readFolder(dir)).rejects.toThrow(/200 MB.* models\/.*201 MB/);
  });
});
