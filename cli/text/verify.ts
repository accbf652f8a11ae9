import { count, grouped } from "../../core/format.ts";
import type { Verification } from "../../service/verify.ts";
import { lines } from "./layout.ts";

export function verifyText({ ok, problems, head, ...found }: Verification): string {
  if (!ok) return problems.join("\n");
  const { certificates, versions, patches, trials, committed, pruned, entries } = found;
  if (!entries && !trials)
    return "There is no record to verify: nothing has run here. If something has, check -c, or `ratchet restore` a backup.";
  return lines(
    `All is in order: ${count(certificates, "certificate")}, ${count(versions, "version")}, ${count(patches, "patch", "patches")}.`,
    trials && `Decisions commit to ${grouped(committed)} of ${count(trials, "trial")}.`,
    pruned && `\`ratchet gc\` has pruned the traces of ${count(pruned, "trial")}, and kept their digests.`,
    head && `The ledger has ${count(entries, "entry", "entries")}, and its head is ${head}`,
    head && "Keep that hash elsewhere. `ratchet verify --head HASH` then shows that nothing before it was rewritten.",
  );
}
