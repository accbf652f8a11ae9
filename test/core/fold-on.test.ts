import { join } from "node:path";
import { expect, test } from "vitest";
import { fold, foldOn } from "../../core/fold.ts";
import { withProject } from "../../service/project.ts";
import { folderWith } from "../support/folder-with.ts";
import { writeHistory } from "../support/history.ts";

/** What the week of history lacks, each in an entry of its own. */
function withRollout(entries) {
  const due = entries.length + 3;
  const events = [
    { type: "canary-started", version: "v4", terms: {} },
    { type: "canary-ended", version: "v4", end: { outcome: "completed" } },
    { type: "delivery-due", step: "onPromote", version: "v4" },
    { type: "delivery-ended", delivery: { step: "onPromote", version: "v4", due }, ok: true },
    { type: "pr-opened", pr: { version: "v4" } },
    { type: "cycle-triggered", cycle: "c7", cause: {} },
    { type: "noted", cycle: "c7", note: "A note." },
    { type: "stack-outdated", cycle: "c7" },
    { type: "stack-unstaged" },
  ];
  return [...entries, ...events.map((event, n) => ({ revision: entries.length + n + 1, at: "", events: [event] }))];
}

test("folding on gives the state of the whole ledger, and leaves each earlier state as its readers saw it", async () => {
  const dir = folderWith({});
  await writeHistory({ dir }, { running: true });
  const entries = withRollout(await withProject(join(dir, "ratchet.yaml"), ({ store }) => store.ledger.entries()));

  const states = [fold([])];
  for (const entry of entries) states.push(foldOn(states.at(-1), [entry]));

  expect(states.at(-1)).toMatchObject({ deployed: "v4", deliveries: [{ result: { ok: true } }] });
  for (const [length, state] of states.entries()) expect(state).toEqual(fold(entries.slice(0, length)));
});
