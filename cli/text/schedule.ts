import type { ScheduleView } from "../../service/schedule/view.ts";
import { fields, lines } from "./layout.ts";

const NOT_SERVED = "Nothing fires until `ratchet serve` is running.";

const localTime = (iso: string, timeZone: string) =>
  (timeZone === "UTC"
    ? iso.slice(0, 19).replace("T", " ")
    : new Date(iso).toLocaleString("sv-SE", { timeZone })
  ).replace(/:00$/, "");

export function scheduleLine({ cron, timezone, paused, nextRuns, served, skipped }: ScheduleView): string {
  const next = nextRuns[0] ? `next at ${localTime(nextRuns[0], timezone)}` : "no more runs";
  return lines(
    `${cron} in ${timezone}; ${paused ? "paused" : next}`,
    !paused && !served && NOT_SERVED,
    skipped && `Skipping runs: ${skipped.reason}`,
  );
}

export function scheduleText({ schedule }: { schedule: ScheduleView | null }): string {
  if (!schedule) return 'There is no schedule. `ratchet schedule set "0 2 * * *"` makes one.';
  const { cron, timezone, paused, source, nextRuns, served, skipped, lastCycle } = schedule;
  return lines(
    fields([
      ["schedule", `${cron} in ${timezone}${source === "config" ? ", from the config" : ""}`],
      ["paused", paused && "yes; `ratchet schedule resume` goes on"],
      ["next runs", nextRuns.map((run) => localTime(run, timezone)).join("\n")],
      ["last cycle", lastCycle],
      ["skipping", skipped?.reason],
    ]),
    !paused && !served && NOT_SERVED,
  );
}
