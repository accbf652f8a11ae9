import { isDeepStrictEqual } from "node:util";
import { kindOf } from "../../core/config/grader-kind.ts";
import type { GraderConfig } from "../../core/config.ts";
import { excerpt } from "../text/excerpt.ts";
import { withUnixLineEndings } from "../text/lines.ts";
import type { Grader } from "./grader.ts";
import { parsedJson } from "./json.ts";

export const SHOWN = 160;
const EMPTY_ANSWER = "every output contains an empty answer. Give it a value.";

/** Evens out only what nobody can see. */
const even = (text: string) => withUnixLineEndings(text).replaceAll("\u00a0", " ").normalize("NFC");
const tidy = (text: string) => even(text).trim();
export const shown = (output: string) => (output ? excerpt(output, SHOWN) : "no output");

export const equals: Grader = {
  compare(answer, { output }, { json }) {
    const [wanted, got] = [tidy(answer), tidy(output)];
    const same = json ? isDeepStrictEqual(parsedJson(wanted), parsedJson(got)) : wanted === got;
    if (same) return { pass: true, reason: `equals ${excerpt(wanted, SHOWN)}` };
    return { pass: false, reason: `expected ${excerpt(wanted, SHOWN)}, got ${shown(got)}${nearMiss(wanted, got)}` };
  },
};

/** A wrong format needs another patch than a wrong answer, and an excerpt can hide which it is. */
function nearMiss(wanted: string, got: string): string {
  if (wanted.toLowerCase() === got.toLowerCase()) return " (the letter case differs)";
  const at = wanted ? got.indexOf(wanted) : -1;
  const standsAlone = at >= 0 && !/[\p{L}\p{N}_]/u.test(got.charAt(at - 1) + got.charAt(at + wanted.length));
  return standsAlone ? " (the answer is there, with other text)" : "";
}

const holds = (got: string, wanted: string, { type }: GraderConfig) =>
  type.includes("icontains") ? got.toLowerCase().includes(wanted.toLowerCase()) : got.includes(wanted);

/** Plain `contains` trims its answer. Elsewhere a space or a line break may be what is looked for. */
const partOf = (answer: string, { type }: GraderConfig) => (type === "contains" ? tidy(answer) : even(answer));

export const contains: Grader = {
  compare(answer, { output }, config) {
    const [wanted, got] = [partOf(answer, config), tidy(output)];
    if (holds(got, wanted, config)) return { pass: true, reason: `contains ${excerpt(wanted, SHOWN)}` };
    const hint = got.toLowerCase().includes(wanted.toLowerCase()) ? " (the letter case differs)" : "";
    return { pass: false, reason: `expected to contain ${excerpt(wanted, SHOWN)}, got ${shown(got)}${hint}` };
  },
  refuse: (answer, config) => (partOf(answer, config) ? undefined : EMPTY_ANSWER),
};

/** A JSON list, or text with commas in which an item may be quoted. */
function itemsOf(answer: string): string[] {
  const list = answer.startsWith("[") && parsedJson(answer);
  if (Array.isArray(list)) return list.map((item) => even(String(item)));
  return [...answer.matchAll(/"((?:[^"\\]|\\.|"")*)"(?=\s*(?:,|$))|[^,\s][^,]*/gs)].map(([item, quoted]) =>
    even(quoted?.replace(/\\(["\\])|"(")/g, "$1$2") ?? item.trim()),
  );
}

const listed = (items: string[]) =>
  [...items.slice(0, 5).map((item) => excerpt(item, 60)), ...(items.length > 5 ? ["…"] : [])].join(", ");

export const containsSeveral: Grader = {
  compare(answer, { output }, config) {
    const got = tidy(output);
    const items = itemsOf(answer);
    const missing = items.filter((item) => !holds(got, item, config));
    const any = kindOf(config).endsWith("-any");
    if (any ? missing.length < items.length : missing.length === 0)
      return { pass: true, reason: `contains ${listed(items.filter((item) => !missing.includes(item)))}` };
    return { pass: false, reason: `expected to contain ${any ? "one of " : ""}${listed(missing)}, got ${shown(got)}` };
  },
  refuse(answer) {
    const items = itemsOf(answer);
    return items.length > 0 && items.every(Boolean) ? undefined : EMPTY_ANSWER;
  },
};

export const startsWith: Grader = {
  compare(answer, { output }) {
    const [wanted, got] = [even(answer), tidy(output)];
    if (got.startsWith(wanted)) return { pass: true, reason: `starts with ${excerpt(wanted, SHOWN)}` };
    return { pass: false, reason: `expected to start with ${excerpt(wanted, SHOWN)}, got ${shown(got)}` };
  },
  refuse: (answer) => (answer.trim() ? undefined : EMPTY_ANSWER),
};
