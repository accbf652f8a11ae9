import { useMemo, useState } from "react";
import { count } from "../../core/format.ts";
import type { ComparePage, TraceView } from "../../service/dashboard/pages.ts";
import { type Run, runsOf } from "../diff/steps.ts";
import { Callout, Heading, Holdout, Section } from "../parts/layout.tsx";
import { Link } from "../parts/link.tsx";
import { Pager } from "../parts/pager.tsx";
import { Step } from "../sections/step.tsx";
import { Signals, TraceBadges, TraceFacts } from "../sections/trace-facts.tsx";
import { Page, useParameters } from "../shell/page.tsx";

const SIDES = [
  ["before", "Before"],
  ["after", "After"],
] as const;
/** A longer run starts folded, unless it is a difference in what the agent did. */
const FEW = 4;

const WORDS = { same: "The same in both", changed: "Different", before: "Only before", after: "Only after" };

function startsFolded({ kind, before, after }: Run): boolean {
  const steps = kind === "after" ? after : before;
  const setUp = steps.every((step) => step.kind === "system");
  return kind === "same" ? setUp || steps.length > FEW : kind !== "changed" && setUp && steps.length > FEW;
}

function Stretch({ run, page }: { run: Run; page: ComparePage }) {
  const [open, setOpen] = useState(!startsFolded(run));
  const steps = run.before.length > run.after.length ? run.before : run.after;
  const noun = steps.every(({ kind }) => kind === "system") ? "system step" : "step";
  return (
    <details className={`run ${run.kind}`} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {WORDS[run.kind]} <span className="quiet">· {count(steps.length, noun)}</span>
      </summary>
      {open && (
        <div className="pair">
          {SIDES.map(([side, name]) => (
            <div key={side} className={`steps ${side}`}>
              {run[side].length > 0 && <h3 className="narrow-only">{name}</h3>}
              {run[side].map((step) => (
                <Step key={step.number} step={step} trace={page[side].id} />
              ))}
            </div>
          ))}
        </div>
      )}
    </details>
  );
}

const Summary = ({ name, trace }: { name: string; trace: TraceView }) => (
  <Section title={name} aside={<TraceBadges trace={trace} />}>
    <TraceFacts trace={trace} />
    {trace.signals.length > 0 && <Signals trace={trace} />}
    <Link to={`traces/${trace.id}`}>
      Open this trace<span className="unseen">: {name}</span>
    </Link>
  </Section>
);

function Both(page: ComparePage) {
  const { before, after, sameCase, paging } = page;
  const runs = useMemo(() => runsOf(before.steps, after.steps), [before, after]);
  return (
    <>
      {!sameCase && (
        <Callout tone="warn">
          These are not the same case: <bdi>{before.title}</bdi> and <bdi>{after.title}</bdi>.
        </Callout>
      )}
      {SIDES.filter(([side]) => page[side].pruned).map(([side, name]) => (
        <Callout key={side} tone="warn">
          {name}: {page[side].pruned}
        </Callout>
      ))}
      <div className="pair">
        {SIDES.map(([side, name]) => (
          <Summary key={side} name={name} trace={page[side]} />
        ))}
      </div>
      <Section title="Steps" bare>
        {runs.map((run) => (
          <Stretch
            key={`${before.id} ${after.id} ${run.before[0]?.number} ${run.after[0]?.number}`}
            run={run}
            page={page}
          />
        ))}
        <Pager paging={paging} of="steps" />
      </Section>
    </>
  );
}

export const Compare = () => (
  <Page<ComparePage> name="compare" query={useParameters("before", "after", "page")}>
    {(page) => (
      <>
        <Heading title={`${page.holdout ? "A holdout case" : `Case ${page.after.title}`}, before and after`} />
        {page.holdout ? (
          <Holdout key={page.before.id + page.after.id} title="Show the traces" note={page.holdout}>
            <Both {...page} />
          </Holdout>
        ) : (
          <Both {...page} />
        )}
      </>
    )}
  </Page>
);
