import { count, usd } from "../../core/format.ts";
import type { Status } from "../../service/inspect.ts";
import type { PatchView } from "../../service/views.ts";
import { cell, fields } from "./layout.ts";
import { spendText } from "./spend.ts";

const titles = (patches: PatchView[]) => patches.map(({ id, title }) => `${id} ${cell(title)}`).join("\n");

function runningText({ cycle, host, label, trials, spend }: NonNullable<Status["running"]>): string {
  if (!host)
    return `${cycle} is not finished, and no host is running it. \`ratchet run\` goes on with it; \`ratchet cancel\` ends it.`;
  return `${label}${trials ? ` ${trials.done}/${trials.total}` : ""}; so far ${spendText(spend)}`;
}

export function statusText({
  live,
  version,
  delivered,
  staged,
  waiting,
  running,
  lastCycle,
  spentUsd,
  holdout,
}: Status): string {
  if (!live && !running && !lastCycle)
    return "Nothing has run yet. Next: ratchet validate, then ratchet eval or ratchet run";
  const certified = version?.certified ? `certified${version.replay ? " in a replay" : ""}` : "not certified";
  return fields([
    ["live", version && `${live} (${certified}): ${cell(version.title, 80)}`],
    [
      "folder",
      live &&
        (delivered === live
          ? `holds ${live}`
          : `${delivered ? `holds ${delivered}` : "lacks part of the live version"}; \`ratchet apply\` writes ${live} there`),
    ],
    ["staged", titles(staged) || "nothing"],
    ["waiting", titles(waiting)],
    ["running", running && runningText(running)],
    [
      "last cycle",
      lastCycle && `${lastCycle.id} ${lastCycle.outcome}: ${lastCycle.reason}\n${spendText(lastCycle.spend)}`,
    ],
    ["spent", spentUsd > 0 && `${usd(spentUsd)} in all`],
    [
      "holdout",
      holdout.tests > 0 &&
        `${count(holdout.tests, "test")} so far; α spent on these cases ${holdout.alphaSpent.toFixed(2)}${holdout.worn ? ". It is worn: add fresh cases" : ""}`,
    ],
  ]);
}
