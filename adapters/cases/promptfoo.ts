import type { GraderConfig } from "../../core/config.ts";
import { InputError } from "../../core/errors.ts";
import { isPromptfooAssertion } from "../config/unsupported.ts";
import { excerpt } from "../text/excerpt.ts";
import type { Table } from "./table.ts";

/** Dropping a case's own assertions would pass outputs that its author meant to fail. */
export function refuseAssertionColumns(table: Table, expected: string | undefined): void {
  const column = table.columns.find((name) => name !== expected && /^(assert|__expected\d+)$/i.test(name));
  if (!column) return;
  throw new InputError(
    `${table.name} has assertions for each case in "${column}", which are not supported by this version of Ratchet. Put the answer in an "expected" column, and set the grader in evals.grade.`,
  );
}

/** The answer in a `__expected` cell. `type:value` is honoured when the suite's graders do just what it asks. */
export function promptfooAnswer(cell: string, graders: GraderConfig[], source: string): string {
  const [, type = "", threshold, value] = /^\s*([a-z-]+)(\([\d.]+\))?\s*(?::([\s\S]*))?$/.exec(cell) ?? [];
  // A bare word such as "cost" is an answer; a bare "is-json" is not.
  const isAssertion = isPromptfooAssertion(type) && (value !== undefined || type.includes("-"));
  if (!isAssertion && !cell.startsWith("file://")) return cell;
  const comparing = graders.filter((grader) => grader.value === undefined);
  if (value !== undefined && !threshold && comparing.length > 0 && comparing.every((grader) => grader.type === type)) {
    return value.trim();
  }
  const fix = ["equals", "contains"].includes(type)
    ? `evals.grade grades every case the same way, and not by ${type} alone. Set \`grade: [{type: ${type}}]\` under \`evals:\`, or write the plain answer.`
    : "that is not supported by this version of Ratchet. Write the plain answer, and set evals.grade to equals, contains or number.";
  throw new InputError(`${source}: __expected holds the assertion ${excerpt(cell)}, but ${fix}`);
}
