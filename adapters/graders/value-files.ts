import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { kindOf } from "../../core/config/grader-kind.ts";
import type { GraderConfig } from "../../core/config/graders.ts";
import { InputError, messageOf } from "../../core/errors.ts";
import { leftOut } from "../folder/names.ts";
import { readText } from "../text/decode.ts";
import { excerpt } from "../text/excerpt.ts";

const MAX_MB = 1;
const CODE: Record<string, RegExp> = { javascript: /\.[cm]?[jt]s$/, python: /\.py$/ };

/** The parts of `file://PATH[:FUNCTION]`. */
export function fileReference(value = ""): { path: string; name?: string } | undefined {
  const [, path, name] = /^file:\/\/(.+?)(?::([\w.$]+))?$/.exec(value.trim()) ?? [];
  return path === undefined ? undefined : { path, name };
}

/** Puts the content of each `file://` value in its place, so that it is stored and hashed with its grader. Code stays a file. */
export function valueFileReader(dir: string) {
  const known = new Map<string, Pick<GraderConfig, "value" | "json">>();

  async function contentOf(path: string, place: string) {
    const file = relative(dir, resolve(dir, path));
    let content = known.get(file);
    if (content) return content;
    const text = (await readText(resolve(dir, path), path, MAX_MB)).trim();
    const { parse } = await import("yaml");
    try {
      const value: unknown = /\.(json|ya?ml)$/.test(path) ? parse(text, { prettyErrors: false }) : text;
      content = typeof value === "object" ? { value: JSON.stringify(value), json: true } : { value: String(value) };
    } catch (error) {
      throw new InputError(`${place}: ${path} is not valid JSON or YAML (${messageOf(error)}). Correct it.`);
    }
    known.set(file, content);
    return content;
  }

  async function fillOne(grader: GraderConfig, place: string): Promise<GraderConfig> {
    const refuse = (why: string) => new InputError(`${place}: the value ${excerpt(grader.value ?? "")} ${why}`);
    const kind = kindOf(grader);
    if (/^package:\S+:\S+$/.test(grader.value ?? ""))
      throw refuse("names a package, which is not supported. Call it from a javascript grader's file.");
    if (grader.json && kind.includes("contains") && grader.value?.includes('"file://')) {
      const items = (JSON.parse(grader.value) as string[]).map((value) => fillOne({ type: "contains", value }, place));
      return { ...grader, value: JSON.stringify((await Promise.all(items)).map(({ value }) => value)) };
    }
    const path = fileReference(grader.value)?.path;
    if (path === undefined) return grader;
    if (kind === "command") throw refuse("is no shell command. Leave out the file://, as in `python3 grade.py`.");
    if (!existsSync(resolve(dir, path))) throw refuse("names no file. The path is relative to the config.");
    if (leftOut(relative(dir, resolve(dir, path)))) throw refuse("names a private file. Put the value in another.");
    const language = Object.keys(CODE).find((name) => CODE[name]?.test(path));
    if (language === kind) return grader;
    if (language) throw refuse(`is ${language} code, which only a grader of type ${language} can run.`);
    return { ...grader, ...(await contentOf(path, place)) };
  }

  return {
    async fill(graders: GraderConfig[], place: string): Promise<GraderConfig[]> {
      if (!graders.some(({ value }) => /file:\/\/|^package:/.test(value ?? ""))) return graders;
      return Promise.all(graders.map((grader) => fillOne(grader, place)));
    },
    /** Relative to `dir`. */
    files: () => [...known.keys()],
  };
}
