import type { SealedOpening } from "../../core/fold/measures.ts";
import { changeText, count, grouped, scoreText, usd } from "../../core/format.ts";
import { type Comparison, isPatchy, type TrialCost } from "../../core/measure/compare.ts";
import type { Control } from "../../core/measure/noise.ts";
import { gainText } from "../../core/measure/text.ts";
import { fields, indent, lines, when } from "./layout.ts";

const OPENINGS_SHOWN = 5;

export const tokensOf = ({ inputTokens, outputTokens }: TrialCost) => inputTokens + outputTokens;
export const wholeText = (amount: number) => grouped(Math.round(amount));
export const timeText = (ms: number) => (ms < 1000 ? `${Math.round(ms)}ms` : `${(ms / 1000).toFixed(1)}s`);

/** Tokens and dollars show only where there are any: `$0.00` would claim that an unpriced model is free. */
function costText({ cost: { before, after } }: Comparison): string {
  const parts = [
    tokensOf(before) + tokensOf(after) > 0 && `${wholeText(tokensOf(before))} → ${wholeText(tokensOf(after))} tokens`,
    before.usd + after.usd > 0 && `${usd(before.usd)} → ${usd(after.usd)}`,
    `${timeText(before.ms)} → ${timeText(after.ms)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

const unscoredText = ({ unscored }: Comparison) =>
  unscored > 0 && `Left out, with nothing but errors on one side: ${count(unscored, "case")}.`;

function conclusion(from: string, to: string, comparison: Comparison): string {
  const [low, high] = comparison.interval;
  if (isPatchy(comparison)) return "Too many cases ended in errors to draw a conclusion.";
  if (low > 0) return `${to} scores higher than ${from}, by more than noise explains.`;
  if (high < 0) return `${to} scores lower than ${from}, by more than noise explains.`;
  return "The interval includes 0, so these cases cannot tell the two apart.";
}

export function comparisonText(from: string, to: string, comparison: Comparison): string {
  const { before, after, better, worse, units, cases } = comparison;
  return lines(
    `${to} against ${from}: ${gainText(comparison)}`,
    indent(
      fields([
        ["score", changeText(before, after)],
        [units < cases ? "units" : "cases", `${better} better, ${worse} worse, ${units - better - worse} the same`],
        ["a trial", costText(comparison)],
      ]),
    ),
    unscoredText(comparison),
    conclusion(from, to, comparison),
  );
}

function gateText({ split, units, passed, evidence, alpha }: Control["gate"]): string {
  const weighed = `evidence ${evidence.toFixed(1)} of the ${(1 / alpha).toFixed(0)} needed, on ${count(units, `${split} unit`)}`;
  return passed
    ? `The gate's rule would have promoted the second run (${weighed}). Luck does that in at most ${(alpha * 100).toFixed(0)} of 100 tests; if it happens again, something carries over between trials.`
    : `The gate's rule would not have promoted the second run (${weighed}).`;
}

export function controlText(ref: string, control: Control): string {
  const { flipped, varied, cases, before, after, disagreement, noise, gate } = control;
  const size = `${(noise * 100).toFixed(1)} points`;
  return lines(
    `${ref} against itself: ${gainText(control)}`,
    indent(
      fields([
        ["score", changeText(before, after)],
        ["flipped", `${flipped} of ${count(cases, "case")} both passed and failed`],
        ["varied", varied > flipped && `${varied} got different scores`],
        ["two runs", `disagree on ${scoreText(disagreement).replace(" on ", " of ")}`],
      ]),
    ),
    unscoredText(control),
    varied > 0
      ? `Nothing changed between the runs, so all of that is noise. On these cases, luck alone can give a gain or loss of up to ${size}.`
      : `Every case got the same score each time. Rare flips may have gone unseen, and could give a gain or loss of up to ${size}.`,
    `${gateText(gate)} No α was spent.`,
  );
}

export function openingsText(earlier: SealedOpening[] | undefined): string | undefined {
  if (!earlier) return undefined;
  if (earlier.length === 0) return "This was the first look at the sealed split, and it is on the record.";
  const shown = earlier.slice(-OPENINGS_SHOWN).map(({ versions, at }) => `${when(at)}, for ${versions.join(" and ")}`);
  return lines(
    `The sealed split had been opened ${earlier.length === 1 ? "once" : `${earlier.length} times`} before${shown.length < earlier.length ? ", most recently" : ""}:`,
    indent(shown.join("\n")),
    "If anything was chosen after a look, this figure may read high. New sealed cases would give a clean one.",
  );
}
