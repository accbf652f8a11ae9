import { expect, test } from "vitest";
import { csv, makeProject, tickets } from "../support/project.ts";

test("a list that is printed in parts is still one indented JSON document", async () => {
  const project = makeProject({ files: { "cases.csv": csv(tickets(401)) } });
  const { stdout } = await project.run("cases", "list", "--json");
  const cases = JSON.parse(stdout);
  expect([cases.length, stdout]).toEqual([401, `${JSON.stringify(cases, null, 2)}\n`]);
  expect((await project.run("patches", "--json")).stdout).toBe("[]\n");
});
