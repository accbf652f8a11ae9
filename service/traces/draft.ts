import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { loadCases } from "../../adapters/cases/load.ts";
import { readConfigFile } from "../../adapters/config/load.ts";
import { loadTracesConfig } from "../../adapters/config/partial.ts";
import { isBlock } from "../../adapters/config/problem.ts";
import type { Project } from "../../adapters/project.ts";
import { draftWriter } from "../../adapters/traces/write-drafts.ts";
import type { Case } from "../../core/case.ts";
import { Evals } from "../../core/config/evals.ts";
import { InputError, messageOf } from "../../core/errors.ts";
import { caseFinder } from "../../core/mining/case-finder.ts";
import { isTroubled } from "../../core/signals.ts";
import { assignSplits, inputKey } from "../../core/splits.ts";
import { type Draft, draftOf } from "../../core/traces/draft.ts";
import { redactor } from "../../core/traces/redact.ts";
import type { TraceQuery } from "./triage.ts";

const DRAFTS = 50;
const TROUBLE = ["misalignment", "stagnation", "disengagement", "failure", "loop", "exhaustion"] as const;

/** The suite's cases, if there is a suite. A new case is given the split that it would get, and none is stored. */
async function existingCases({ configFile, dir, store }: Project): Promise<Case[]> {
  const { value } = existsSync(configFile) ? await readConfigFile(configFile) : { value: undefined };
  if (!isBlock(value) || value.evals === undefined) return [];
  const evals = Evals.safeParse(value.evals);
  if (!evals.success)
    throw new InputError(
      `The evals block of ${configFile} is wrong, so drafts cannot be held against its cases. \`ratchet validate\` says how.`,
    );
  // A first suite may be waiting for these very drafts.
  const isAwaited = (entry: string) => !/[*?{[!#]/.test(entry) && !existsSync(join(dir, entry));
  const cases = evals.data.cases.filter((entry) => !isAwaited(entry));
  if (cases.length === 0) return [];
  return assignSplits((await loadCases(dir, { ...evals.data, cases })).rows, await store.splits.all()).cases;
}

/**
 * Cases from the traces that failed, and then from those with no outcome whose signals show trouble. `known` counts
 * those that are a case already, or that quote a held-out one.
 */
export async function draftCases(project: Project, { top = DRAFTS, ...filter }: TraceQuery = {}) {
  const { imported, splits } = project.store;
  const config = await loadTracesConfig(project.configFile);
  const [cases, stored] = [await existingCases(project), await splits.all()];
  const redact = redactor(config);
  // An earlier draft's input may have got a ' that keeps it from being a formula.
  const keyOf = ({ input, turns }: Pick<Case, "input" | "turns">) =>
    inputKey({ input: redact(input.replace(/^'/, "")), turns: turns?.map(redact) });
  const taken = new Set(cases.flatMap((each) => [keyOf(each), each.id]));
  const find = caseFinder(cases, config);
  const wasHeldOut = (key: string) => (stored.get(key)?.split ?? "train") !== "train";

  const all = 2 ** 31 - 1;
  const failed = await imported.ids({ ...filter, top: all, outcomes: ["fail"] });
  const unjudged = await imported.ids({ signals: [...TROUBLE], ...filter, top: all, outcomes: ["none"] });
  const drafts: Draft[] = [];
  let known = 0;
  for (const id of [...failed, ...unjudged]) {
    if (drafts.length === top) break;
    const trace = await imported.get(id);
    const draft = trace && (trace.outcome || isTroubled(trace.steps, trace.signals)) ? draftOf(trace) : undefined;
    if (!trace || !draft) continue;
    const keys = [keyOf(draft), keyOf({ input: draft.input })];
    const isKnown = [id, ...keys].some((key) => taken.has(key) || wasHeldOut(key));
    if (isKnown || find(trace).some(({ split }) => split !== "train")) known++;
    else drafts.push(draft);
    taken.add(keyOf(draft));
  }
  return { drafts, known };
}

function freeName(dir: string): string {
  for (let number = 1; ; number++) {
    const file = join(relative(".", dir), `draft-cases${number > 1 ? `-${number}` : ""}.csv`);
    if (!existsSync(file)) return file;
  }
}

/** Writes drafts to a new file. With none to write, it makes no file. */
export async function writeDrafts(project: Project, query: TraceQuery, file = freeName(project.dir)) {
  const exists = () =>
    new InputError(`${file} exists, and may hold answers that you filled in. Name a new file with -o.`);
  const write = draftWriter(file);
  if (existsSync(file)) throw exists();
  const { drafts, known } = await draftCases(project, query);
  const result = { drafted: drafts.length, known, file: drafts.length > 0 ? file : null, cases: drafts };
  if (drafts.length === 0) return result;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, write(drafts), { flag: "wx" });
  } catch (error) {
    throw existsSync(file)
      ? exists()
      : new InputError(`${file} cannot be written (${messageOf(error)}). Name another with -o.`);
  }
  return result;
}
