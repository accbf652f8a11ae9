import { bytesText, count } from "../../core/format.ts";
import type { Amount } from "../../core/gc.ts";
import type { Backup } from "../../service/backup.ts";
import type { GcResult } from "../../service/gc.ts";
import type { Restored } from "../../service/restore.ts";
import { fields, indent, lines, paragraphs } from "./layout.ts";

const NAMES: Record<keyof GcResult["removed"], (n: number) => string> = {
  trialTraces: (n) => `the traces of ${count(n, "trial")}, whose results stay`,
  importedTraces: (n) => count(n, "imported trace"),
  batches: (n) => `${count(n, "work list")} of ended cycles`,
  log: () => "the oldest part of host.log",
  temporal: () => "Temporal's record of ended cycles",
  drafts: (n) => `${count(n, "leftover")} of killed processes`,
  git: () => "loose git objects, now packed",
  setups: (n) => `${count(n, "cached setup")} unused for 30 days`,
};

const tracesText = ({ count: n, bytes }: Amount) => `${count(n, "trace")} (${bytesText(bytes)})`;

export function gcText({ dryRun, keep, keepSize, removed, kept, store, notes }: GcResult): string {
  const gone = (Object.keys(NAMES) as (keyof typeof NAMES)[])
    .filter((name) => removed[name].count)
    .map((name): [string, string] => [bytesText(removed[name].bytes), NAMES[name](removed[name].count)]);
  const [from, to] = [bytesText(store.before), bytesText(store.after)];
  const hasLimit = keep !== null || keepSize !== null;
  return paragraphs(
    gone.length ? lines(dryRun ? "Would remove:" : "Removed:", indent(fields(gone))) : "There is nothing to remove.",
    lines(
      `The store takes ${to}${store.after < store.before && from !== to ? `, down from ${from}` : ""}.`,
      kept.needed.count && `Kept for replays and later cycles: ${tracesText(kept.needed)}.`,
      kept.others.count && hasLimit && `Kept as within the limit, or under an hour old: ${tracesText(kept.others)}.`,
      kept.others.count &&
        !hasLimit &&
        `Nothing needs ${tracesText(kept.others)}. To prune old ones, add --keep 90d or --keep-size 1GB, or set gc.keep in the config.`,
    ),
    ...notes,
  );
}

export const backupText = ({ file, bytes }: Backup) =>
  `Wrote ${file} (${bytesText(bytes)}). It holds your cases and traces, and no key. \`ratchet restore\` brings it back.`;

export function restoredText({ ok, problems, live, entries, cancelled, replaced }: Restored): string {
  return lines(
    `Restored ${count(entries, "ledger entry", "ledger entries")}. ${live ? `${live} is live.` : "There is no version yet."}`,
    cancelled &&
      `${cancelled} was open in the backup, and is now cancelled. The next cycle keeps its trials and waiting patches.`,
    replaced && `The store that it replaces is now ${replaced}. Delete that once you are sure.`,
    live &&
      `Your harness folder and your deployment are as they were. What changed in the folder since the backup counts as your edits, and \`ratchet status\` lists it. To drop that: \`ratchet apply\`, \`ratchet rollback ${live}\`, and \`ratchet apply\` again.`,
    ok ? "`ratchet verify` finds it in order." : lines("`ratchet verify` finds:", ...problems),
  );
}
