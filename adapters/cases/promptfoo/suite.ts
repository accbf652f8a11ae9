import { dirname } from "node:path";
import { InputError } from "../../../core/errors.ts";
import { caseBlock, documentOf, tableBuilder } from "../document.ts";
import type { Reader } from "../reader.ts";
import { type Document, MAX_CASES, type Table, tooManyCases } from "../table.ts";
import { tagged } from "../tags.ts";
import { type Block, isBlock, listOf, places, type Value } from "../value.ts";
import { hintsOf, promptsOf } from "./prompts.ts";
import { aroundOf, combinationsOf, gradingOf } from "./records.ts";
import { filesOf, resolved, type Scope } from "./references.ts";
import { NO_TEST, type Test, testOf, withDefaults } from "./test.ts";

/** Files that each name the next one twice would otherwise never end. */
const MAX_FILES = 20_000;

/** The tests of a promptfoo file or config, and of the files that it names: a table for each file. */
export async function promptfooTables(content: Table | Document, path: string, reader: Reader): Promise<Table[]> {
  const root = "columns" in content ? documentOf(content) : content;
  const head = root.head ?? {};
  const rootScope: Scope = { reader, dirs: [dirname(path)], head, cache: new Map() };
  const hints = hintsOf(await promptsOf(rootScope));
  const builders = new Map<string, ReturnType<typeof tableBuilder>>();
  let [cases, files] = [0, 0];

  function add(name: string, line: number, test: Test, block: Block): void {
    const builder = builders.get(name) ?? tableBuilder(name);
    builders.set(name, builder);
    const { expected, ...grading } = gradingOf(test, reader.evals.grade, !("assert" in block) && !root.head);
    for (const vars of combinationsOf(test, `${name}:${line}`)) {
      const fields = Object.entries(expected === undefined ? vars : { ...vars, __expected: expected });
      const cells = builder.cellsOf(fields, line);
      builder.table.records.push({ line, cells, ...grading, ...aroundOf(test), ...tagged(test.tags) });
      if (++cases > MAX_CASES) throw tooManyCases(name);
    }
  }

  async function walk({ name, items }: Document, defaults: Test, scope: Scope, trail: string[]): Promise<void> {
    for (const { line, value } of items) {
      const place = `${name}:${line}`;
      const reference = isBlock(value) && !("vars" in value) && "config" in value ? value.path : value;
      if (typeof reference !== "string") {
        const block = caseBlock(await resolved(value, place, scope), place);
        add(name, line, withDefaults(defaults, await testOf(block, place, scope)), block);
        continue;
      }
      for (const file of await filesOf(reference, place, scope)) {
        if (trail.includes(file.path) || ++files > MAX_FILES) {
          throw new InputError(
            `${place}: ${reader.nameOf(file.path)} includes itself, or takes the suite past ${MAX_FILES.toLocaleString("en")} files. Remove the reference.`,
          );
        }
        for (const each of await reader.read(file)) {
          const inner = { ...scope, dirs: [dirname(file.path), ...scope.dirs] };
          await walk("columns" in each ? documentOf(each) : withTests(each), defaults, inner, [...trail, file.path]);
        }
      }
    }
  }

  const place = `${root.name}:1`;
  const part = async (value: Value) =>
    testOf({ vars: {}, ...caseBlock(await resolved(value, place, rootScope), place) }, place, rootScope);
  const listed = async (value: Value | undefined) =>
    (await Promise.all(listOf(value).map((each) => resolved(each, place, rootScope)))).flat();
  const defaults = head.defaultTest ? await part(head.defaultTest) : NO_TEST;
  await walk(withTests(root), defaults, rootScope, [path]);
  for (const scenario of await listed(head.scenarios)) {
    const { config, tests = {} } = caseBlock(scenario, place);
    const items = listOf(tests).map((value) => ({ line: lineOf(value), value }));
    for (const each of await listed(config ?? {}))
      await walk({ name: root.name, items }, withDefaults(defaults, await part(each)), rootScope, [path]);
  }
  return [...builders.values()].map(({ table }) => ({
    ...table,
    hints,
    ...(table.name !== root.name && { includedBy: root.name }),
  }));
}

const lineOf = (value: Value) => Number((isBlock(value) && places.get(value)?.split(":").at(-1)) || 1);

/** `tests: file://tests.csv` is a list of one. */
function withTests(document: Document): Document {
  const tests = listOf(document.head?.tests).map((value) => ({ line: 1, value }));
  return tests.length > 0 ? { ...document, items: tests } : document;
}
