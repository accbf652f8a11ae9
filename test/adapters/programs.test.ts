import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { cacheFolder } from "../../adapters/programs/cache.ts";
import { programs } from "../../adapters/programs/catalog.ts";
import { findProgram, provide } from "../../adapters/programs/find.ts";
import { onPath } from "../../adapters/programs/on-path.ts";
import { RatchetError } from "../../core/errors.ts";

const tools = ["tar", "gzip", "mkdir", "chmod"].map((name) => [name, onPath(name) as string] as const);
let root: string;

beforeEach(() => {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "ratchet-programs-")));
  fs.mkdirSync(join(root, "path"));
  for (const [name, file] of tools) fs.symlinkSync(file, join(root, "path", name));
  vi.stubEnv("PATH", join(root, "path"));
  vi.stubEnv("RATCHET_CACHE_DIR", join(root, "cache"));
  vi.stubEnv("MAMBA_EXE", undefined);
  vi.stubEnv("CONDA_EXE", undefined);
});

afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(root, { recursive: true });
});

function script(path: string, body: string): string {
  const file = join(root, path);
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return file;
}

/** Its bwrap works only in the prefix that it was installed in. */
const conda = (after = "") =>
  script(
    "path/micromamba",
    `echo "$@" >> ${root}/calls; mkdir -p "$5/bin"
     printf '#!/bin/sh\\ntest -d %s\\n' "$5" > "$5/bin/bwrap"; chmod +x "$5/bin/bwrap"; ${after}`,
  );
const installs = (name: string) => fs.readdirSync(join(root, "cache/installs", name));
const output = (file: string) => execFileSync(file, { encoding: "utf8" });

async function releaseServer(options: { status?: number; truncated?: boolean; file?: string } = {}) {
  script("release/temporal", "echo released");
  const archive = execFileSync("tar", ["-czf", "-", "-C", join(root, "release"), "temporal"]);
  const requests: URL[] = [];
  const server = createServer((request, response) => {
    requests.push(new URL(request.url ?? "", origin));
    response.statusCode = options.status ?? 200;
    if (request.url === "/cli.tar.gz") return response.end(options.truncated ? archive.subarray(0, 40) : archive);
    response.end(JSON.stringify({ archiveUrl: `${origin}/cli.tar.gz`, fileToExtract: options.file ?? "temporal" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const origin: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { requests, program: { ...programs.temporal, releases: `${origin}/cli` } };
}

test("a program on PATH is used as it is", async () => {
  conda();
  const file = script("path/bwrap", "");
  expect(await findProgram("bwrap")).toBe(file);
  expect(fs.existsSync(join(root, "cache"))).toBe(false);
});

test("the cache is under RATCHET_CACHE_DIR, XDG_CACHE_HOME or the home folder", () => {
  vi.stubEnv("XDG_CACHE_HOME", "/xdg");
  vi.stubEnv("HOME", "/home/ada");
  expect(cacheFolder()).toBe(join(root, "cache"));
  vi.stubEnv("RATCHET_CACHE_DIR", "");
  expect(cacheFolder()).toBe("/xdg/ratchet");
  vi.stubEnv("XDG_CACHE_HOME", "");
  expect(cacheFolder()).toBe("/home/ada/.cache/ratchet");
});

test("a missing program is installed once, from conda-forge alone, and stays in its prefix", async () => {
  conda();
  const notify = vi.fn();
  const file = await findProgram("bwrap", { notify });
  expect(await findProgram("bwrap", { notify })).toBe(file);
  expect(output(file)).toBe("");
  expect(notify).toHaveBeenCalledTimes(1);
  const calls = fs.readFileSync(join(root, "calls"), "utf8");
  expect(calls).toMatch(/^create .* --override-channels --channel conda-forge bubblewrap\n$/);
});

test("installs that race agree on one copy", async () => {
  conda();
  const files = await Promise.all([1, 2, 3, 4].map(() => findProgram("bwrap")));
  expect(new Set(files).size).toBe(1);
  expect(installs("bwrap")).toHaveLength(1);
});

test("an install that is killed is not used, and the next one succeeds", async () => {
  conda("kill -9 $$");
  await expect(findProgram("bwrap")).rejects.toThrow(/with micromamba failed/);
  expect(installs("bwrap")).toEqual([]);
  conda();
  expect(output(await findProgram("bwrap"))).toBe("");
});

test("a program that does not run is never cached", async () => {
  conda('echo "echo missing library >&2; exit 127" >> "$5/bin/bwrap"');
  await expect(findProgram("bwrap")).rejects.toThrow(/missing library/);
  expect(installs("bwrap")).toEqual([]);
});

test("an old half-made install is cleared, and one that may be in progress is not", async () => {
  conda();
  script("cache/installs/bwrap/old/env/bin/bwrap", "");
  script("cache/installs/bwrap/recent/env/bin/bwrap", "");
  fs.utimesSync(join(root, "cache/installs/bwrap/old"), 0, 0);
  expect(await findProgram("bwrap")).not.toMatch(/\/(old|recent)\//);
  expect(installs("bwrap")).toContain("recent");
  expect(installs("bwrap")).not.toContain("old");
});

test("a cached program that was deleted is installed again", async () => {
  conda();
  await findProgram("bwrap");
  fs.rmSync(join(root, "cache/installs"), { recursive: true });
  expect(output(await findProgram("bwrap"))).toBe("");
});

test("with no way to install it, the error says what to install", async () => {
  const error = await findProgram("bwrap").catch((caught) => caught);
  expect(error).toBeInstanceOf(RatchetError);
  expect(error.message).toMatch(/^[^\n]*apt install bubblewrap[^\n]*$/);
});

test("Temporal's release is downloaded when conda fails", async () => {
  script("path/conda", "echo offline >&2; exit 1");
  const { program, requests } = await releaseServer();
  expect(output(await provide(program))).toBe("released\n");
  expect(requests[0]?.pathname).toBe("/cli/default");
  expect(Object.fromEntries(requests[0]?.searchParams ?? [])).toMatchObject({
    platform: process.platform,
    arch: expect.stringMatching(/^(amd64|arm64)$/),
    format: "tar.gz",
  });
});

test.each([
  ["an HTTP error", { status: 503 }, /HTTP 503/],
  ["a truncated archive", { truncated: true }, /failed \(.+\)/],
  ["a file name that is a path", { file: "../temporal" }, /names no release/],
])("a download with %s caches nothing, and says what to do", async (_, fault, reason) => {
  const { program } = await releaseServer(fault);
  const error = await provide(program).catch((caught) => caught);
  expect(error.message).toMatch(reason);
  expect(error.message).toMatch(/^[^\n]*TEMPORAL_ADDRESS[^\n]*$/);
  expect(installs("temporal")).toEqual([]);
});
