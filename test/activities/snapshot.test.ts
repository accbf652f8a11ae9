import { expect, test } from "vitest";
import { readSuite } from "../../activities/suite.ts";
import { makeRig, PROMPT } from "../support/delivery-rig.ts";

test("invariant 2: the late merge of a rolled-back patch moves no case that it quotes to train", async () => {
  const input = "my kettle arrived with a cracked lid and no cable in the box";
  const rig = await makeRig();
  await rig.promote([{ title: "Give an example", files: { "prompt.md": `${PROMPT}\n${input}: returns\n` } }]);
  await rig.pr();
  await rig.rollback("v1");
  rig.merge(1);
  rig.git("pull");
  rig.write({ "cases.csv": `input,expected,split\n${input},returns,holdout\n` });
  expect((await readSuite(rig.project)).cases).toMatchObject([{ split: "holdout" }]);
});
