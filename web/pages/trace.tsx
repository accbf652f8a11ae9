import { useEffect } from "react";
import { pageOfStep, type TracePage, type TraceView } from "../../service/dashboard/pages.ts";
import { Heading, Holdout, Section } from "../parts/layout.tsx";
import { Pager } from "../parts/pager.tsx";
import { Step } from "../sections/step.tsx";
import { Signals, TraceBadges, TraceFacts } from "../sections/trace-facts.tsx";
import { useNumber } from "../shell/address.ts";
import { Page } from "../shell/page.tsx";

function Viewer({ trace }: { trace: TraceView }) {
  const chosen = useNumber("step");
  const present = trace.steps.find(({ number }) => number === chosen)?.number;
  useEffect(() => {
    const step = document.querySelector<HTMLElement>(`[data-step="${present}"]`);
    step?.scrollIntoView({ block: "nearest" });
    step?.focus({ preventScroll: true });
  }, [present]);

  return (
    <div className="with-side">
      <div className="stack side">
        <Section title="Result" aside={<TraceBadges trace={trace} />}>
          <TraceFacts trace={trace} />
        </Section>
        <Section title="Signals">
          {trace.signals.length ? <Signals trace={trace} /> : <p className="quiet">None.</p>}
        </Section>
      </div>
      <section className="section steps" aria-label="Steps">
        {trace.steps.length === 0 && <p className="quiet">{trace.pruned ?? "No step was recorded."}</p>}
        {trace.steps.map((step) => (
          <Step key={step.number} step={step} trace={trace.id} chosen={step.number === chosen} />
        ))}
        <Pager paging={trace.paging} of="steps" drop={{ step: null, whole: null }} />
      </section>
    </div>
  );
}

function Content({ trace, holdout }: TracePage) {
  if (holdout) {
    return (
      <>
        <Heading title="The trace of a holdout case" />
        <Holdout title="Show the trace" note={holdout}>
          <h2>Case {trace.title}</h2>
          <Viewer trace={trace} />
        </Holdout>
      </>
    );
  }
  return (
    <>
      <Heading title={trace.kind === "trial" ? `Case ${trace.title}` : trace.title}>
        <span>{trace.kind === "trial" ? "Trial" : "Imported trace"}</span>
        <code>{trace.id}</code>
      </Heading>
      <Viewer trace={trace} />
    </>
  );
}

export function Trace({ id }: { id: string }) {
  const [page, step, whole] = [useNumber("page"), useNumber("step"), useNumber("whole")];
  return (
    <Page<TracePage> name={`traces/${id}`} query={{ page: step ? pageOfStep(step) : page, whole }}>
      {(data) => <Content {...data} />}
    </Page>
  );
}
