import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { statusText } from "../../cli/text/status.ts";
import { status } from "../../service/inspect.ts";
import { makeRig, ONE, P1, PROMPT } from "../support/delivery-rig.ts";

const EDITED = `# Router\n${PROMPT}`;

test("apply refuses to overwrite or remove a file with uncommitted edits, and changes nothing", async () => {
  const rig = await makeRig({ at: "apps/a b", files: { "lib/[id].txt": "one\n" } });
  const [prompt, id] = ["prompt.md", "lib/[id].txt"].map(rig.inRepository);
  rig.write({ [id]: "two\n" });
  rig.git("add", "-A");
  await rig.sync();
  await rig.promote([{ title: "Reword", files: { "prompt.md": ONE, "lib/[id].txt": null, "new.md": "new\n" } }]);
  rig.write({ [prompt]: EDITED });
  const { revision } = await rig.project.store.ledger.state();

  await expect(rig.apply()).rejects.toThrow(/edits to lib\/\[id\].txt, prompt.md in .*Commit or stash.*--force/);
  expect((await rig.project.store.ledger.state()).revision).toBe(revision);
  expect([rig.read(prompt), rig.git("ls-files", "--others", "--exclude-standard")]).toEqual([EDITED, ""]);

  expect(await rig.apply({ force: true })).toMatchObject({ live: "v4", removed: ["lib/[id].txt"] });
  expect(rig.read(prompt)).toBe(`# Router\n${ONE}`);
});

test("committed edits, and uncommitted ones in other files, are merged", async () => {
  const rig = await makeRig();
  await rig.promote([P1]);
  rig.commit({ "agent/prompt.md": EDITED });
  rig.write({ "agent/draft.md": "Not committed.\n" });
  expect(await rig.apply()).toMatchObject({ live: "v3", written: ["prompt.md"] });

  // The applied version holds the draft, but it was a person who wrote it.
  await rig.rollback("v1");
  await expect(rig.apply()).rejects.toThrow("edits to draft.md in");
});

test("apply may overwrite what it wrote itself, until a person edits that", async () => {
  const rig = await makeRig({ files: { "old.md": "old\n" } });
  await rig.promote([{ title: "Move", files: { "prompt.md": ONE, "old.md": null, "docs/new.md": "new\n" } }]);
  await rig.apply();
  await rig.rollback("v1");
  expect(await rig.apply()).toMatchObject({ written: ["old.md", "prompt.md"], removed: ["docs/new.md"] });
  expect(rig.git("status", "--porcelain")).toBe("");

  await rig.rollback("v2");
  await rig.apply();
  rig.write({ "agent/prompt.md": `${ONE}Thanks.\n` });
  await rig.rollback("v1");
  await expect(rig.apply()).rejects.toThrow("edits to prompt.md in");
});

test("edits are guarded behind a symlink too, and not in a folder of which git tracks nothing", async () => {
  const rig = await makeRig();
  symlinkSync("prompt.md", join(rig.dir, "agent/link.md"));
  rig.commit();
  await rig.sync();
  await rig.promote([{ title: "Reword", files: { "link.md": ONE } }]);
  rig.write({ "agent/prompt.md": EDITED });
  await expect(rig.apply()).rejects.toThrow("edits to link.md in");

  rmSync(join(rig.dir, ".git/index"));
  expect(await rig.apply()).toMatchObject({ written: ["link.md"] });
});

test("of several applies at once, one writes", async () => {
  const rig = await makeRig();
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`${n}.md`, `${n}\n`]));
  await rig.promote([{ title: "Add many files", files }]);
  const results = await Promise.all([rig.apply(), rig.apply(), rig.apply()]);
  expect(results.map(({ written }) => written.length).sort()).toEqual([0, 0, 30]);
  expect(await rig.sync()).toEqual({ live: "v2", delivered: "v2", versions: 2 });
});

test("status names the files that were changed or removed, until they are taken in", async () => {
  const rig = await makeRig({ files: { "old.md": "old\n" } });
  await rig.sync();
  expect((await status(rig.project)).edited).toEqual([]);
  rmSync(join(rig.dir, "agent/old.md"));
  rig.commit({ "agent/prompt.md": EDITED });
  expect(statusText(await status(rig.project))).toContain("holds v1, with changes to old.md, prompt.md; the next");

  await rig.apply();
  await rig.rollback("v1");
  expect(await status(rig.project)).toMatchObject({ live: "v1", delivered: "v2", edited: [] });
  await rig.apply();
  expect([rig.read("agent/prompt.md"), (await status(rig.project)).edited]).toEqual([PROMPT, []]);
});
