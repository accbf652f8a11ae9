import type { Project } from "../../adapters/project.ts";
import { InputError, RatchetError } from "../../core/errors.ts";
import type { SealedReport } from "../../core/fold/measures.ts";
import { count } from "../../core/format.ts";
import { compare } from "../../core/measure/compare.ts";
import { totalSpend } from "../../core/measure/spend.ts";
import { isReplay } from "../../core/snapshot.ts";
import { lineage } from "../../core/state.ts";
import type { Observer } from "../observer.ts";
import { findVersion } from "../refs.ts";
import { chooseCases, openBench, type Sampling, syncIfIdle } from "./bench.ts";
import { reserveSamples, runOnBudget } from "./samples.ts";
import { sealFor } from "./seal.ts";

export interface ReportOptions extends Sampling {
  sealed?: boolean;
  ref?: string;
  against?: string;
}

/** Measures a version against the first on the cases that no decision has used. */
async function reportSealed(project: Project, options: ReportOptions, observer: Observer) {
  const bench = await openBench(project, options, observer);
  const { config } = bench.snapshot;
  const cases = chooseCases(bench.snapshot, ["sealed"]);
  const { state } = await syncIfIdle(bench);
  const [from, to] = [findVersion(state, options.against ?? "v1"), findVersion(state, options.ref ?? "live")];
  if (from.tree === to.tree) {
    const same = from === to ? `${to.name} would be compared with itself` : `${to.name} has the files of ${from.name}`;
    throw new InputError(
      `${same}, so there is no gain to measure, and the sealed split stays closed. \`ratchet run\` looks for one.`,
    );
  }

  const repeats = options.repeat ?? config.evals.repeats;
  const samples = await reserveSamples(bench, "report", [from.tree, to.tree], cases, repeats);
  const seal = sealFor(bench, { versions: [from.name, to.name], command: "report", samples: samples.id });
  const before = { tree: from.tree, repeats: samples.repeats };
  const after = { tree: to.tree, repeats: samples.repeats };
  const label = `${to.name} against ${from.name} on the sealed split`;
  const { trials, refs, spend } = await runOnBudget(bench, [before, after], cases, label, { onReady: seal.open });

  const comparison = compare(before, after, cases, trials, "sealed");
  if (comparison.cases === 0) {
    const reason = refs.map(trials).find((trial) => trial?.status === "error")?.reason;
    throw new RatchetError(
      `None of ${count(cases.length, "sealed case")} has a score on both sides: ${reason}. Mend that and run it again.`,
    );
  }
  const shared = new Set(lineage(state, from));
  const report = {
    version: to.name,
    against: from.name,
    comparison,
    earlierOpenings: await seal.earlier(),
    edits: lineage(state, to)
      .flatMap((version) => (version.origin === "edit" && !shared.has(version) ? [version.name] : []))
      .reverse(),
    cycleSpend: totalSpend([...state.cycles.values()].flatMap(({ end }) => end?.spend ?? [])),
    model: config.model?.name ?? null,
    repeats,
    spend,
    replay: isReplay(config),
  };
  await project.store.ledger.decide(`report:${samples.id}`, () => [{ type: "sealed-reported", report }]);
  await samples.finish();
  return { ...report, at: new Date().toISOString() };
}

/** Only `sealed` runs trials. Without it, the answer is the last report, which opens nothing. */
export async function report(project: Project, options: ReportOptions, observer: Observer): Promise<SealedReport> {
  if (options.sealed) return reportSealed(project, options, observer);
  const { ref, against, repeat, concurrency } = options;
  if ([ref, against, repeat, concurrency].some((given) => given !== undefined))
    throw new InputError("Versions and trial settings are for a new measurement. Add --sealed, or leave them out.");
  const last = (await project.store.ledger.state()).sealedReports.at(-1);
  if (last) return last;
  throw new InputError(
    "There is no sealed report yet. `ratchet report -o FILE` writes the history as a page or a table. `ratchet report --sealed` measures the gain since v1 on the sealed split, which is best opened once, when you are done choosing.",
  );
}
