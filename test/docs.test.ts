import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { packageFile } from "../adapters/package.ts";
import { Config, configJsonSchema } from "../core/config.ts";
import { ALONE, ON_PROJECT } from "../service/library/operations.ts";

const SOURCES =
  "{activities,adapters,bench,bin,cli,clients,core,evals,harnesses,infra,scripts,service,test,web,workflows}";
const FENCED = /^```(\w*)\n(.*?)^```$/gms;

const find = (...patterns: string[]) =>
  globSync(patterns, { cwd: packageFile(), dot: true, ignore: ["**/node_modules"] });
const read = (path: string) => readFileSync(packageFile(path), "utf8");
const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]);
const proseOf = (page: string) => read(page).replace(FENCED, "");
const manual = find("README.md", "docs/**/*.md");

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  captures(proseOf(page), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function leadsSomewhere(link: string, from = ""): boolean {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(from), path) : from;
  return existsSync(packageFile(target)) && (!anchor || !target.endsWith(".md") || anchorsOf(target).includes(anchor));
}

it("tells a link that leads somewhere from one that does not", () => {
  const links = ["gate.md#splits", "#install", "../core", "gate.md#spilts", "#uninstall", "gates.md"];
  expect(links.filter((link) => leadsSomewhere(link, "docs/quick-start.md"))).toEqual(links.slice(0, 3));
});

it("has no broken link or anchor in any Markdown file", () => {
  const links = [...manual, ...find(`${SOURCES}/**/*.md`)].flatMap((page) =>
    captures(proseOf(page).replace(/`[^`\n]*`/g, ""), /\]\((?!\w+:)([^)\s]+)\)/g).map((link) => ({ page, link })),
  );
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(({ page, link }) => !leadsSomewhere(link, page))).toEqual([]);
});

it("has every page that a message, a comment or a deployment file names", () => {
  // A path that opens a string is some test's own file.
  const named = find(`${SOURCES}/**`, "!**/*.{gz,png,db}").flatMap((file) =>
    captures(read(file), /(?<![\w"])(docs\/[\w/-]+\.md(?:#[\w-]+)?)/g).map((page) => ({ file, page })),
  );
  expect(named.length).toBeGreaterThan(5);
  expect(named.filter(({ page }) => !leadsSomewhere(page))).toEqual([]);
});

it("links every page from the README", () => {
  expect(manual.filter((page) => page !== "README.md" && !read("README.md").includes(`](${page})`))).toEqual([]);
});

it("lists every command in docs/commands.md", () => {
  // `ratchet canary show\|abort` stands for two. The API's tests hold the library's operations to the command line.
  const listed = [...read("docs/commands.md").matchAll(/`ratchet ([a-z]+)(?: ([a-z\\|]+))?/g)].flatMap(
    ([, first, rest = ""]) => [first, ...rest.split("\\|").map((second) => `${first} ${second}`)],
  );
  const commands = [...Object.keys({ ...ALONE, ...ON_PROJECT }), "worker"];
  expect(commands.filter((command) => !listed.includes(command))).toEqual([]);
});

/** The keys of a block, whichever other forms it may take. */
const keysOf = (schema) =>
  [schema, ...(schema.anyOf ?? [])].flatMap((form) => Object.entries<object>(form.properties ?? {}));

it("lists every key in docs/config.md, and no other", () => {
  // In a row, `.timeout` after `traces.command` is `traces.timeout`.
  const listed = captures(read("docs/config.md"), /^\| (`[a-z].*?) \|/gm).flatMap((cell) => {
    const [first, ...rest] = captures(cell, /`([^`]+)`/g);
    return [first, ...rest.map((key) => (key.startsWith(".") ? first.replace(/\.\w+$/, key) : key))];
  });
  const keys = keysOf(configJsonSchema()).flatMap(([name, block]) => {
    const inner = keysOf(block).map(([key]) => `${name}.${key}`);
    return inner.length ? inner : [name];
  });
  const within = (key: string, outer: string) => `${key}.`.startsWith(`${outer}.`);
  expect(keys.filter((key) => !listed.some((each) => within(each, key)))).toEqual([]);
  expect(listed.filter((each) => !keys.some((key) => within(each, key) || within(key, each)))).toEqual([]);
});

it("shows only configs that Ratchet accepts", () => {
  const least = { harness: { path: "agent", command: "true" }, evals: { cases: "cases.csv" } };
  const shown = manual
    .flatMap((page) => [...read(page).matchAll(FENCED)].map(([, language, text]) => ({ page, language, text })))
    .filter(({ language, text }) => language === "yaml" && Object.keys(parse(text)).some((key) => key in Config.shape));
  expect(shown.length).toBeGreaterThan(15);
  for (const { page, text } of shown)
    expect(Config.safeParse({ ...least, ...parse(text) }).error?.issues, `${page}:\n${text}`).toBeUndefined();
});
