import { looksLikeAnswer } from "../../../core/columns.ts";
import type { GraderConfig } from "../../../core/config.ts";
import { InputError } from "../../../core/errors.ts";
import { excerpt } from "../../text/excerpt.ts";
import { nameDistance } from "../../text/nearest.ts";
import { metadataKeyOf, tagsIn } from "../tags.ts";
import { type Block, isBlock, listOf, textOf, unpacked, type Value } from "../value.ts";
import { gradersIn, numberIn, onlyTrims } from "./assertions.ts";
import { EXPECTED } from "./detect.ts";
import { contentOf, isReference, resolved, type Scope, unsupported } from "./references.ts";
import { shorthandAssertion } from "./shorthand.ts";

export interface Test {
  vars: Block;
  assert: GraderConfig[];
  /** What its `__expected` cells hold, if that is no assertion. */
  answers: string[];
  threshold?: number;
  options: Block;
  /** What its metadata says. */
  tags: string[];
}

export const NO_TEST: Test = { vars: {}, assert: [], answers: [], options: {}, tags: [] };

const TEST_KEYS = ["assert", "threshold", "options"];
/** Notes and choices of provider, which say nothing of the case. */
const NOTES = /^(description|metadata|providers?|prompts)$/;
const TABLE_NOTES =
  /^__(description|metric|metadata|config:|transform|postprocess|rubricPrompt|storeOutputAs|providerOutput|assertScoringFunction)/;
/** Without these, another output would be graded, or in another way. */
const UNSUPPORTED =
  /^(__)?(transform|transformVars|postprocess|rubricPrompt|storeOutputAs|providerOutput|assertScoringFunction)$|^__config:/;

function refuseUnsupported(key: string, value: Value, place: string): void {
  if (!UNSUPPORTED.test(key) || !textOf(value).trim() || onlyTrims(value)) return;
  throw unsupported(place, `promptfoo's ${key}`, "Remove it, or do its work in the harness or a javascript assertion.");
}

/** Taken for a column, it would drop the test's assertions or its threshold without a word. */
function refuseMisspelt(key: string, place: string): void {
  const meant = ["assert", "threshold"].find((name) => name !== key && nameDistance(key, name) < 2);
  if (meant && !key.startsWith("__"))
    throw new InputError(
      `${place}: a test has no key ${excerpt(key)}. Did you mean "${meant}"? A variable goes under vars.`,
    );
}

/** Reads a test as YAML and JSON write it, with `vars`, or as a table does, with a column for each variable. */
export async function testOf(block: Block, place: string, scope: Scope): Promise<Test> {
  const test: Test = { vars: {}, assert: [], answers: [], options: {}, tags: [] };
  const isNested = "vars" in block || Object.keys(block).every((key) => TEST_KEYS.includes(key) || NOTES.test(key));
  // Outside `vars`, a list is one cell, as in any other file.
  if (!isNested) test.options.disableVarExpansion = true;
  for (const [key, value] of Object.entries(block)) {
    const noted = key === "metadata" && isNested && isBlock(value) ? key : metadataKeyOf(key);
    if (noted) test.tags.push(...tagsIn(noted, value));
    if (value === null || (isNested && NOTES.test(key))) continue;
    if (isNested || key.startsWith("__")) refuseUnsupported(key, value, place);
    if (isNested) refuseMisspelt(key, place);
    const isFilled = typeof value !== "string" || value.trim() !== "";
    if (key === "assert") test.assert.push(...(await gradersIn(isFilled ? unpacked(value) : [], place, scope)));
    else if ((key === "threshold" && (isNested || "assert" in block)) || key === "__threshold") {
      if (isFilled) test.threshold = numberIn(value, "threshold", place);
    } else if (EXPECTED.test(key)) {
      const assertion = shorthandAssertion(textOf(value));
      if (assertion) test.assert.push(...(await gradersIn(assertion, place, scope)));
      else if (isFilled) test.answers.push(textOf(value));
    } else if (key === "__prefix" || key === "__suffix") test.options[key.slice(2)] = value;
    else if (key === "options" && isBlock(value) && (isNested || "assert" in block)) {
      for (const [option, setting] of Object.entries(value)) refuseUnsupported(option, setting, place);
      Object.assign(test.options, value);
    } else if (key === "vars") Object.assign(test.vars, await varsIn(value, place, scope));
    else if (!TABLE_NOTES.test(key)) test.vars[key] = value;
  }
  for (const [name, value] of Object.entries(test.vars)) {
    if (!listOf(value).some(isReference)) continue;
    // A document that a case shows to the harness may well be one of the harness's own. An answer never is.
    const isGraded = test.assert.some((grader) => grader.value?.includes(name));
    const isShared = !(looksLikeAnswer(name) || name.startsWith("__") || isGraded);
    const load = (part: Value) => (isReference(part) ? contentOf(part, place, scope, isShared) : part);
    test.vars[name] = await (Array.isArray(value) ? Promise.all(value.map(load)) : load(value));
  }
  return test;
}

async function varsIn(written: Value, place: string, scope: Scope): Promise<Block> {
  const vars: Block = {};
  for (const part of listOf(written)) {
    const block = await (typeof part === "string" ? contentOf(part, place, scope) : resolved(part, place, scope));
    if (!isBlock(block)) throw new InputError(`${place}: vars must be a block, such as {question: Why?}. Correct it.`);
    Object.assign(vars, block);
  }
  return vars;
}

/** A test's own variables, options and threshold win. Assertions add up. */
export function withDefaults(defaults: Test, test: Test): Test {
  if (defaults === NO_TEST) return test;
  const inherited = textOf(test.options.disableDefaultAsserts) === "true" ? [] : defaults.assert;
  return {
    vars: { ...defaults.vars, ...test.vars },
    assert: [...inherited, ...test.assert],
    answers: [...defaults.answers, ...test.answers],
    threshold: test.threshold ?? defaults.threshold,
    options: { ...defaults.options, ...test.options },
    tags: [...defaults.tags, ...test.tags],
  };
}
