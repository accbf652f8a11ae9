import { count, percent } from "../../core/format.ts";
import type { TraceView } from "../../service/dashboard/pages.ts";
import { Badge, Replay, Status } from "../parts/badge.tsx";
import { Facts } from "../parts/layout.tsx";
import { Link, Ref } from "../parts/link.tsx";
import { LongText } from "../parts/text.tsx";
import { SignalBadge, usageTexts } from "./step.tsx";

const CUT_OFF = { limit: "Hit a limit", crash: "Crashed", interrupted: "Interrupted" };
const MOST_STEPS = 12;

export const TraceBadges = ({ trace: { status, cutOff, replay } }: { trace: TraceView }) => (
  <>
    {status && <Status of={status} />}
    {cutOff && (
      <Badge tone="warn" icon="alert">
        {CUT_OFF[cutOff]}
      </Badge>
    )}
    <Replay when={replay} />
  </>
);

export function TraceFacts({ trace }: { trace: TraceView }) {
  const { split, version, patch, cycle, score, reason, expected, usage, ms, toolCalls, paging } = trace;
  const last = trace.steps.find(({ number }) => number === paging.total);
  const answer = last?.kind === "assistant" && last.text;
  const ran = patch ?? version;
  return (
    <Facts
      of={{
        Expected: expected && <LongText>{expected}</LongText>,
        Answered: answer && <span className="clamp">{answer}</span>,
        Reason: reason && <LongText>{reason}</LongText>,
        Score: score !== null && score > 0 && score < 1 && `${percent(score)} in this one trial`,
        "Ran on": ran && (
          <>
            <Ref id={ran} />
            {cycle && (
              <>
                , in <Ref id={cycle} />
              </>
            )}
          </>
        ),
        Split: split,
        Length: !trace.pruned && count(paging.total, "step") + (toolCalls ? `, ${count(toolCalls, "tool call")}` : ""),
        Trace: trace.pruned && "Pruned",
        Cost: usageTexts(usage, ms).join(" · "),
      }}
    />
  );
}

/** Equal signals are one entry, with a link to each of their first steps. */
export function Signals({ trace: { id, signals } }: { trace: TraceView }) {
  const groups = new Map<string, Pick<TraceView["signals"][number], "kind" | "detail"> & { steps: number[] }>();
  for (const { kind, detail, step } of signals) {
    const group = groups.get(kind + detail) ?? { kind, detail, steps: [] };
    if (group.steps.at(-1) !== step) group.steps.push(step);
    groups.set(kind + detail, group);
  }
  return (
    <ul className="signals small">
      {[...groups].map(([key, { kind, detail, steps }]) => (
        <li key={key}>
          <div className="row">
            <SignalBadge kind={kind} />
            {steps.length > 1 ? "Steps" : "Step"}
            {steps.slice(0, MOST_STEPS).map((step) => (
              <Link key={step} to={`traces/${id}`} step={step} aria-label={`Step ${step}`}>
                {step}
              </Link>
            ))}
            {steps.length > MOST_STEPS && `and ${steps.length - MOST_STEPS} more`}
          </div>
          <span className="quiet">{detail}</span>
        </li>
      ))}
    </ul>
  );
}
