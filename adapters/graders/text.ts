import { excerpt } from "../text/excerpt.ts";
import { withUnixLineEndings } from "../text/lines.ts";
import type { Grader } from "./grader.ts";

const SHOWN = 160;

/** Evens out only what nobody can see. */
const tidy = (text: string) => withUnixLineEndings(text).replaceAll("\u00a0", " ").trim().normalize("NFC");
const shown = (output: string) => (output ? excerpt(output, SHOWN) : "no output");

export const equals: Grader = {
  compare(answer, output) {
    const [wanted, got] = [tidy(answer), tidy(output)];
    if (wanted === got) return { pass: true, reason: `equals ${excerpt(wanted, SHOWN)}` };
    return { pass: false, reason: `expected ${excerpt(wanted, SHOWN)}, got ${shown(got)}${nearMiss(wanted, got)}` };
  },
};

export const contains: Grader = {
  compare(answer, output) {
    const [wanted, got] = [tidy(answer), tidy(output)];
    if (got.includes(wanted)) return { pass: true, reason: `contains ${excerpt(wanted, SHOWN)}` };
    const hint = got.toLowerCase().includes(wanted.toLowerCase()) ? " (the letter case differs)" : "";
    return { pass: false, reason: `expected to contain ${excerpt(wanted, SHOWN)}, got ${shown(got)}${hint}` };
  },
  refuse: (answer) => (tidy(answer) ? undefined : "every output contains an empty answer. Give it a value."),
};

/** A wrong format needs another patch than a wrong answer, and an excerpt can hide which it is. */
function nearMiss(wanted: string, got: string): string {
  if (wanted.toLowerCase() === got.toLowerCase()) return " (the letter case differs)";
  const at = wanted ? got.indexOf(wanted) : -1;
  const standsAlone = at >= 0 && !/[\p{L}\p{N}_]/u.test(got.charAt(at - 1) + got.charAt(at + wanted.length));
  return standsAlone ? " (the answer is there, with other text)" : "";
}
