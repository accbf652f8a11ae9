import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { ALONE, ON_PROJECT } from "../../service/library/operations.ts";
import { operationsOf, serveApi } from "../support/api-client.ts";
import { makeProject } from "../support/project.ts";

/** These make a project or a process, which a running server has no use for, or work on a path of its machine. */
const WITHOUT_ROUTE = ["init", "demo", "serve", "worker", "view", "backup", "restore"];
/** A worker takes its whole process: Temporal's runtime can be set up only once in one. */
const NOT_IN_LIBRARY = ["worker"];

async function commandsOf(folder, group = []) {
  const { stdout } = await folder.run(...group, "--help");
  const lines = [...stdout.matchAll(/^ {2}([a-z][a-z-]*)\S*((?: [[<]\S+)*) {2}/gm)];
  const listed = stdout.includes("[command]") ? lines.filter(([, name]) => name !== "help") : [];
  return listed.map(([, name, usage]) => ({ words: [...group, name], mayBeGroup: usage === "" }));
}

test("the OpenAPI document is valid, requires fields, and names each operation once", async () => {
  const { document, expectToFit } = await serveApi(makeProject());
  expect(() => expectToFit({ $ref: "#/components/schemas/Status" }, { live: "v1" }, "a part")).toThrow(/required/);
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(() => validator.resolveRefs()).not.toThrow();
  const ids = operationsOf(document).map(({ operationId }) => operationId);
  expect(ids).toEqual([...new Set(ids)]);
});

test("every command has a route and a library operation, and there is none for another", async () => {
  const folder = makeProject();
  const routed = new Set(operationsOf((await serveApi(folder)).document).flatMap((each) => each["x-command"] ?? []));
  const commands = [];
  for (const { words, mayBeGroup } of await commandsOf(folder)) {
    // Each look starts a process, so a command that has a route of its own is taken to have no subcommands.
    const inner = mayBeGroup && !routed.has(words[0]) ? await commandsOf(folder, words) : [];
    commands.push(...(inner.length ? inner : [{ words }]).map((each) => each.words.join(" ")));
  }
  expect(commands.filter((command) => !WITHOUT_ROUTE.includes(command)).sort()).toEqual([...routed].sort());
  expect([...Object.keys({ ...ALONE, ...ON_PROJECT }), ...NOT_IN_LIBRARY].sort()).toEqual(commands.sort());
});
