import { count, duration, grouped } from "../format.ts";
import type { Canary, CanaryEnd } from "./canary.ts";
import type { Reading } from "./reading.ts";
import { evidenceText, limitText, measureText } from "./text.ts";
import { readTurnout } from "./turnout.ts";

export type Verdict = CanaryEnd & { outcome: "completed" | "rolled-back" };
type Trial = Pick<Canary, "version" | "stable" | "terms">;

/** The evidence of a gap in who reports that holds a canary open, and that rolls it back. */
const GAP = { holds: 20, shown: 1000 };

/** Why a canary cannot complete though its measures may be within their limits. */
export function heldBy(canary: Trial, reading: Reading): string | null {
  const { missing } = readTurnout(canary, reading);
  return missing && missing.evidence >= GAP.holds ? `${missing.text}.` : null;
}

/** How a canary that is `age` milliseconds old ends, if it does now. */
export function verdictOn(canary: Trial, reading: Reading, age: number): Verdict | undefined {
  const { version, stable, terms } = canary;
  const harmful = reading.measures.filter(({ standing }) => standing === "harmful");
  if (harmful.length) {
    const findings = harmful.map(
      (each) =>
        `${measureText(each)}${each.measure === "score" ? "" : `, past the limit of ${limitText(each)}`}, with evidence ${evidenceText(each.harm)}`,
    );
    const reason = `In production ${version} did worse than ${stable}: ${findings.join("; ")}.`;
    return { outcome: "rolled-back", by: "evidence", reason, reading };
  }

  const { missing, complaints } = readTurnout(canary, reading);
  if (complaints && complaints.evidence >= GAP.shown) {
    const reason = `In production ${version} did worse than ${stable}: no pass was reported, and ${complaints.text}.`;
    return { outcome: "rolled-back", by: "evidence", reason, reading };
  }
  if (missing && missing.evidence >= GAP.holds && age < terms.deadline) return undefined;
  if (missing && missing.evidence >= GAP.shown) {
    const reason = `By the deadline ${missing.text}. It may be failing before it can report.`;
    return { outcome: "rolled-back", by: "deadline", reason, reading };
  }

  const open = reading.measures.filter(({ standing }) => standing === "open");
  if (open.length === 0 && age >= terms.minTime) {
    const findings = reading.measures
      .filter(({ standing }) => standing === "safe")
      .map((each) => `${measureText(each)}, within ${limitText(each)}`);
    const reason = `In production ${version} held up against ${stable}: ${findings.join("; ")}.`;
    return { outcome: "completed", by: "evidence", reason, reading };
  }

  if (age < terms.deadline) return undefined;
  const { counts } = reading;
  const reason =
    `After ${duration(terms.deadline)}, ${count(counts.new.outcomes, "outcome")} on ${version} and ${grouped(counts.stable.outcomes)} on ${stable} ` +
    `left its ${open.map(({ measure }) => measure).join(" and ")} unsettled, and canary.atDeadline is ${terms.atDeadline}.`;
  return { outcome: terms.atDeadline === "complete" ? "completed" : "rolled-back", by: "deadline", reason, reading };
}
