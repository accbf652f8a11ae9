import { expect, test } from "vitest";
import { askOnce } from "../../activities/ask.ts";
import { withProject } from "../../service/project.ts";
import { csv, makeProject } from "../support/project.ts";

test("a question that times out is asked once more, and only once", async () => {
  const silence = { problem: "It had not answered.", timedOut: true };
  await withProject(makeProject().path("ratchet.yaml"), async ({ store }) => {
    const ask = (position, answers) =>
      askOnce(store, { role: "proposer", cycle: "c1", position }, { user: "?" }, async () => answers.shift());
    expect(await ask(0, [silence, { value: 1 }])).toEqual({ value: 1 });
    expect(await ask(1, [silence, silence, { value: 1 }])).toEqual(silence);
    expect(await ask(1, [{ value: 1 }])).toEqual(silence);
  });
});

test("invariant 5: an end that may be the machine's doing is scored only if it comes on every try", async () => {
  const agent = `read -r how when; echo "$how $when" >> "$RUN_LOG"
[ "$when" = once ] && [ "$(grep -c "$how once" "$RUN_LOG")" -gt 1 ] && exec echo fine
case $how in
  full) echo "write error: No space left on device" >&2; exit 1 ;;
  *) kill -s "$how" $$ ;;
esac`;
  const inputs = ["KILL once", "TERM once", "full once", "KILL always", "SEGV once"];
  const project = makeProject({
    config: { evals: { repeats: 1 }, harness: { env: ["RUN_LOG"] } },
    files: {
      "agent/agent.sh": agent,
      "cases.csv": csv(inputs.map((input) => ({ id: input, input, expected: "fine", split: "train" }))),
    },
  });
  expect(await project.json("eval")).toMatchObject({ passed: 3, failed: 2, errors: 0 });
  const runs = project.read("runs.log").split("\n");
  expect(inputs.map((input) => runs.filter((line) => line === input).length)).toEqual([2, 2, 2, 3, 1]);
});
