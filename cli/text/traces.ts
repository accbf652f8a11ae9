import { clip, count, duration, grouped, oneLine, usd } from "../../core/format.ts";
import type { Signal } from "../../core/traces/signals/signal.ts";
import type { TraceStep } from "../../core/traces/steps.ts";
import type { Shown } from "../../service/show.ts";
import type { ImportReport } from "../../service/traces/import.ts";
import type { RankedTrace } from "../../service/traces/triage.ts";
import { cell, fields, indent, lines, paragraphs, table, when } from "./layout.ts";

const REASONS_SHOWN = 20;
const CUT_OFF = { limit: "it reached a limit", crash: "it crashed", interrupted: "a person stopped it" };

export function importText({ imported, updated, duplicates, skipped, toolCalls, formats, reasons }: ImportReport) {
  const counts = [
    `Imported ${count(imported, "trace")}${formats.length ? ` (${formats.join(", ")})` : ""}`,
    updated > 0 && `, updated ${grouped(updated)}`,
    toolCalls > 0 && `, with ${count(toolCalls, "tool call")}`,
    ".",
    duplicates > 0 && ` ${count(duplicates, "was", "were")} there already.`,
  ];
  const shown = reasons.slice(0, REASONS_SHOWN);
  return lines(
    counts.filter(Boolean).join(""),
    skipped > 0 && `Skipped ${grouped(skipped)}:`,
    ...shown.map(
      ({ file, place, reason }) => `  ${oneLine(file)}${place && `, ${place}`}: ${oneLine(clip(reason, 400))}`,
    ),
    skipped > shown.length && `  and ${grouped(skipped - shown.length)} more; --json lists them.`,
    imported + updated > 0 && "Next: ratchet traces triage",
  );
}

/** Such as `loop 7, 9; failure 6`. */
function signalsInBrief(signals: Signal[]): string {
  const steps = new Map<string, Set<number>>();
  for (const { kind, step } of signals) steps.set(kind, (steps.get(kind) ?? new Set<number>()).add(step));
  const listed = (all: number[]) => `${all.slice(0, 3).join(", ")}${all.length > 3 ? ", …" : ""}`;
  return [...steps].map(([kind, at]) => `${kind} ${listed([...at])}`).join("; ");
}

export function triageText(traces: RankedTrace[], matching: number, stored: number): string {
  if (stored === 0) return "There are no traces yet. `ratchet traces import PATH` reads some.";
  if (traces.length === 0) return `None of the ${count(stored, "trace")} passes these filters.`;
  const rows = traces.map(({ id, score, outcome, source, signals }) => [
    id,
    score.toFixed(2),
    outcome?.status ?? "",
    cell(clip(source, 40)),
    signalsInBrief(signals),
  ]);
  return paragraphs(
    table(["id", "score", "outcome", "source", "signals, at steps"], rows),
    `${grouped(traces.length)} of ${count(matching, "trace")}, ranked by signals alone. \`ratchet show ID\` prints one.`,
  );
}

const titleOf = (step: TraceStep) =>
  `${step.kind}${step.kind === "tool" ? ` ${cell(step.name)}${step.failed ? ", failed" : ""}` : ""}${step.agent ? ` (${cell(step.agent)})` : ""}`;

/** A trial's text is by model call, so each signal says what its step was. */
export const signalsText = (signals: Signal[], steps: TraceStep[]) =>
  signals.length > 0 &&
  lines(
    "Signals",
    ...signals.map(({ kind, step, detail }) => {
      const at = steps[step - 1];
      return `  step ${step}${at ? ` (${titleOf(at)})` : ""}: ${kind}, ${detail}`;
    }),
  );

function stepText(step: TraceStep, number: number, signals: Signal[]): string {
  const body =
    step.kind === "tool"
      ? lines(
          `→ ${clip(step.arguments, 2000)}`,
          `← ${step.result === undefined ? "(no result)" : clip(step.result, 4000)}`,
        )
      : lines(
          step.kind === "assistant" && step.reasoning && `(thinking) ${clip(step.reasoning, 2000)}`,
          clip(step.text, 4000),
        );
  return lines(
    `${number}. ${titleOf(step)}${step.ms && step.ms >= 1000 ? `, ${duration(step.ms)}` : ""}`,
    ...signals.filter((signal) => signal.step === number).map(({ kind, detail }) => `! ${kind}: ${detail}`),
    indent(body.trimEnd()),
  );
}

export function importedText(trace: Extract<Shown, { type: "trace" }>): string {
  const { outcome, usage, signals, feedback = [] } = trace;
  const given = feedback.map(({ name, value, comment }) =>
    `${name}: ${value ?? ""} ${clip(comment ?? "", 500)}`.trim(),
  );
  return paragraphs(
    fields([
      ["trace", `${trace.id}, from ${trace.source} (${trace.format})`],
      ["began", trace.at && when(new Date(trace.at).toISOString())],
      [
        "conversation",
        trace.conversation && `${trace.conversation}${trace.turns ? `, ${count(trace.turns, "turn")}` : ""}`,
      ],
      ["model", trace.model],
      ["version", trace.version],
      [
        "cost",
        usage && `${count(usage.inputTokens + usage.outputTokens, "token")}${usage.usd ? `, ${usd(usage.usd)}` : ""}`,
      ],
      ["outcome", outcome && `${outcome.status}, ${outcome.reason}`],
      ["feedback", given.join("\n")],
      ["cut off", trace.cutOff && CUT_OFF[trace.cutOff]],
      ["signals", `${signalsInBrief(signals) || "none"} (score ${trace.score.toFixed(2)})`],
    ]),
    trace.steps.map((step, at) => stepText(step, at + 1, signals)).join("\n"),
  );
}

export function draftText({ drafted, known, file }: { drafted: number; known: number; file: string | null }): string {
  const leftOut = known > 0 && `Left out ${count(known, "trace")} that a case or another draft covers already.`;
  if (!file) return lines("There is nothing to draft: no new trace has failed, or shows strong signals.", leftOut);
  return lines(
    `Wrote ${count(drafted, "draft case")} to ${file}.`,
    leftOut,
    "Fill in each expected answer, remove the cases that you do not want, and add the file to evals.cases.",
  );
}
