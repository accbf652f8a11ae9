import { columnKey, findColumn, PLACEHOLDER, placeholdersIn, visibleColumn } from "../../core/columns.ts";
import { kindOf } from "../../core/config/grader-kind.ts";
import type { GraderConfig } from "../../core/config/graders.ts";
import type { Subject } from "./grader.ts";

const NEED_NO_ANSWER = ["is-json", "cost", "latency"];
/** promptfoo would render these. Compared as they stand, they would pass every `not-` assertion. */
const NUNJUCKS = /\{\{ *[\w.]+ *[|[(][^{}]*\}\}|\{%-? *(if|for|set|raw)\b/;

export function cellOf(subject: Subject, column: string): string | undefined {
  return (
    findColumn(subject.answers, column) ??
    (columnKey(column) === "expected" ? subject.expected : visibleColumn(subject, column))
  );
}

/** What a grader compares with or runs: its value, with the case's columns filled in, or else the expected answer. */
export function answerFor(config: GraderConfig, subject: Subject): { answer: string } | { problem: string } {
  const { value } = config;
  const kind = kindOf(config);
  if (value === undefined) {
    if (NEED_NO_ANSWER.includes(kind)) return { answer: "" };
    if (subject.expected !== undefined) return { answer: subject.expected.trim() };
    return {
      problem:
        "it has no expected answer to compare with. Fill it in, name the answer's column under `evals:` with `columns: {expected: NAME}`, or give the grader a `value`.",
    };
  }
  const missing = placeholdersIn(value).find((column) => !cellOf(subject, column)?.trim());
  if (missing) {
    return {
      problem: `the grader's value uses {{${missing}}}, and the case has nothing in such a column. Fill it in, or correct the name in the grader.`,
    };
  }
  // A command's columns become arguments when it is run.
  if (kind === "command") return { answer: value };
  if (NUNJUCKS.test(value))
    return {
      problem: "its value has a template filter or tag, and only {{column}} is filled in. Write the value out.",
    };
  const quote = config.json ? inJson : kind === "javascript" ? inJavascript : kind === "python" ? inPython : String;
  return { answer: value.replace(PLACEHOLDER, (_match, column: string) => quote(cellOf(subject, column) ?? "")) };
}

const inJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** In code, a cell is a number or the inside of a string in any quotes. It can never be a statement. */
const escaping = (spell: (hex: string) => string) => (text: string) =>
  /^-?\d+(\.\d+)?$/.test(text)
    ? text
    : text.replace(/\W/gu, (character) => spell((character.codePointAt(0) ?? 0).toString(16)));
const inJavascript = escaping((hex) => (hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, "0")}`));
const inPython = escaping((hex) => `\\U${hex.padStart(8, "0")}`);
