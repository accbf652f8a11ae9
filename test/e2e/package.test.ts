import { execFileSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packageFile } from "../../adapters/package.ts";
import { checkLibrary } from "../../scripts/package-check/library.mjs";
import { userEnvironment } from "../../scripts/package-check/run.mjs";

// `npm run check:package` tries real installs. Here the tarball is unpacked beside links to its declared dependencies.

const STRAY = [
  "harnesses/support-router/.ratchet/store.db",
  "harnesses/support-router/.env",
  "harnesses/support-router/agent/node_modules/left/index.js",
  "evals/orders/__pycache__/phrases.pyc",
  "clients/__pycache__/ratchet_client.pyc",
  "infra/.env",
  "dist/app/compiled/status",
  "test/one.test.ts",
];
const manifest = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));
const scratch = mkdtempSync(join(tmpdir(), "ratchet-packed-"));
const installed = join(scratch, "user", "node_modules", manifest.name);
const filesIn = (cwd, patterns) => globSync(patterns, { cwd, dot: true });
const textOf = (cwd, patterns) =>
  filesIn(cwd, patterns)
    .map((name) => readFileSync(join(cwd, name), "utf8"))
    .join("\n");

function place(file, make) {
  mkdirSync(dirname(file), { recursive: true });
  make(file);
}

beforeAll(() => {
  // A copy with no scripts: some versions of npm run `prepare` whatever they are told, and other tests are using dist/.
  const copy = join(scratch, "checkout");
  const kept = ["README.md", "LICENSE", ".gitignore", ...manifest.files.filter((entry) => !entry.startsWith("!"))];
  const filter = (path) => !path.endsWith("/dist/app/compiled");
  for (const name of kept) cpSync(packageFile(name), join(copy, name), { recursive: true, filter });
  writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  for (const name of STRAY) place(join(copy, name), (file) => writeFileSync(file, ""));
  const tarball = execFileSync("npm", ["pack", "--silent"], { cwd: copy, env: userEnvironment(), encoding: "utf8" });
  mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xzf", join(copy, tarball.trim()), "-C", installed, "--strip-components=1"]);
  for (const name of Object.keys(manifest.dependencies))
    place(join(dirname(installed), name), (link) => symlinkSync(packageFile("node_modules", name), link));
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("the package holds each file that the code reads, and the examples whole", () => {
  const source = textOf(packageFile(), "{adapters,activities,service,cli}/**/*.ts");
  const read = [...source.matchAll(/packageFile\(((?:"[^"]+",? ?)+)/g)].map(([, names]) =>
    names.match(/[^", ]+/g).join("/"),
  );
  expect(read).toContain("dist/workflow-bundle.js");
  const entries = JSON.stringify([manifest.exports, manifest.bin, manifest.types]).match(/[\w./-]+\.(json|m?[jt]s)/g);
  for (const name of [...read, ...entries]) expect(() => statSync(join(installed, name)), name).not.toThrow();

  const folders = ["harnesses", "evals", "clients", "activities/prompts", "bin"];
  const tracked = execFileSync("git", ["ls-files", "-z", ...folders], { cwd: packageFile(), encoding: "utf8" });
  const built = filesIn(packageFile(), ["dist/app/*.{js,cjs,txt}", "dist/web/**"]);
  const withModes = (root) =>
    [...tracked.split("\0").filter(Boolean), ...built].map((name) => [
      name,
      statSync(join(root, name), { throwIfNoEntry: false })?.mode & 0o500,
    ]);
  expect(withModes(installed)).toEqual(withModes(packageFile()));
});

test("it holds no state, secret, test, source map or unbundled code", () => {
  const packed = filesIn(installed, "**");
  expect(packed.filter((name) => STRAY.includes(name) || /\.map$|(?<!\.d)\.tsx?$/.test(name))).toEqual([]);
  expect(readdirSync(join(installed, "dist")).sort()).toEqual(["app", "library.d.ts", "web", "workflow-bundle.js"]);
});

test("its dependencies are the packages that the bundle loads", () => {
  const code = textOf(installed, "dist/app/*.{js,cjs}");
  const loaded = new Set(
    [...code.matchAll(/(?:from |import ?\(?|require\(|meta\.url\)\()["`]((?:@[\w.-]+\/)?[\w.-]+)/g)].map(
      ([, name]) => name,
    ),
  );
  const known = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  expect(known.filter((name) => loaded.has(name)).sort()).toEqual(Object.keys(manifest.dependencies).sort());
});

test("Temporal's worker is held to the version that bundled the workflows", () => {
  const { version } = JSON.parse(readFileSync(packageFile("node_modules/@temporalio/workflow/package.json"), "utf8"));
  for (const name of ["worker", "client", "activity"])
    expect(manifest.dependencies[`@temporalio/${name}`]).toBe(version);
});

test("a strict consumer of the library compiles, leaves its process as it was, and ends", () =>
  checkLibrary({ cwd: join(scratch, "user"), env: userEnvironment(), node: [process.execPath] }));
