import { amountText } from "../../core/allowance.ts";
import { fileList } from "../../core/delivery/file-list.ts";
import { count, usd } from "../../core/format.ts";
import type { Status } from "../../service/inspect.ts";
import type { PatchView } from "../../service/views.ts";
import { pastCanaryText, runningCanaryText, triggerText } from "./canary.ts";
import { cell, fields, lines } from "./layout.ts";
import { scheduleLine } from "./schedule.ts";
import { spendText } from "./spend.ts";

const titles = (patches: PatchView[]) => patches.map(({ id, title }) => `${id} ${cell(title)}`).join("\n");

function runningText({ cycle, host, label, trials, spend }: NonNullable<Status["running"]>): string {
  if (!host)
    return `${cycle} is not finished, and no host is running it. \`ratchet run\` goes on with it; \`ratchet cancel\` ends it.`;
  return `${label}${trials ? ` ${trials.done}/${trials.total}` : ""}; so far ${spendText(spend)}`;
}

function budgetsText(budgets: Status["budgets"]): string {
  const parts = budgets.flatMap(({ period, spent, limit }) =>
    (["usd", "trials"] as const).flatMap((kind) => {
      const [most, when] = [limit[kind], period === "perDay" ? "today" : "this month"];
      return most === undefined ? [] : [`${amountText(kind, spent[kind])} of ${amountText(kind, most)} ${when}`];
    }),
  );
  return parts.join("\n");
}

function folderText({ live, delivered, edited }: Status): string {
  const held = delivered ? `holds ${delivered}` : "lacks part of the live version";
  if (edited.length)
    return `${held}, with changes to ${fileList(edited, (path) => cell(path))}; the next \`run\`, \`eval\` or \`apply\` takes them in as your edits`;
  return delivered === live ? held : `${held}; \`ratchet apply\` writes ${live} there`;
}

function deployedText({ live, deployed, deliveries, canary }: Status): string {
  const unfinished = deliveries.filter(({ ok }) => !ok);
  const advice = unfinished.some(({ step }) => step !== "pr") ? "" : `; \`ratchet deploy\` runs the hook for ${live}`;
  return lines(
    deployed &&
      (deployed === live
        ? live
        : `${deployed}${canary ? ", until the canary ends" : `, which is not the live version${advice}`}`),
    ...unfinished.map(({ detail }) => detail),
  );
}

export function statusText(status: Status): string {
  const { live, version, staged, waiting, awaitingApproval, running, lastCycle, spentUsd, holdout } = status;
  if (!live && !running && !lastCycle && !status.schedule)
    return "Nothing has run yet. Next: ratchet validate, then ratchet eval or ratchet run";
  const certified = version?.certified ? `certified${version.replay ? " in a replay" : ""}` : "not certified";
  return fields([
    ["live", version && `${live} (${certified}): ${cell(version.title, 80)}`],
    ["folder", live && folderText(status)],
    ["canary", status.canary && runningCanaryText(status.canary)],
    ["last canary", !status.canary && status.pastCanaries[0] && pastCanaryText(status.pastCanaries[0])],
    ["deployed", deployedText(status)],
    ["pull request", status.pullRequest?.url],
    ["to approve", titles(awaitingApproval)],
    ["staged", titles(staged) || "nothing"],
    ["waiting", titles(waiting)],
    ["running", running && runningText(running)],
    [
      "last cycle",
      lastCycle && `${lastCycle.id} ${lastCycle.outcome}: ${lastCycle.reason}\n${spendText(lastCycle.spend)}`,
    ],
    ["spent", spentUsd > 0 && `${usd(spentUsd)} in all`],
    ["budget", budgetsText(status.budgets)],
    ["schedule", status.schedule && scheduleLine(status.schedule)],
    ["trigger", status.trigger && triggerText(status.trigger)],
    ["webhook", status.webhookProblem],
    [
      "holdout",
      holdout.tests > 0 &&
        `${count(holdout.tests, "test")} so far; α spent on these cases ${holdout.alphaSpent.toFixed(2)}${holdout.worn ? ". It is worn: add fresh cases" : ""}`,
    ],
  ]);
}
