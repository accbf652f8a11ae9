import type { Case } from "./case.ts";
import { count } from "./format.ts";
import { passRepeats, type Screen } from "./screen.ts";
import { caseScore } from "./stats.ts";
import { missingStep, type Results, type Step, trialsOf } from "./trial.ts";

const LISTED = 10;

/** Why a patch that won its screen may still not be staged. */
export function guardrailStep(screen: Screen, train: Case[], results: Results): Step<{ veto?: string }> {
  const onStack = (each: Case) => caseScore(screen.reference, each, results);
  const onPatch = (each: Case) => trialsOf(screen.tree, [each], passRepeats).map(results);

  const guarded = train.filter((each) => each.mustPass && onStack(each) === 1);
  const missing = missingStep(trialsOf(screen.tree, guarded, passRepeats), results);
  if (missing) return missing;
  const broken = guarded.filter((each) => onPatch(each).every((trial) => trial?.score !== 1)).map(({ id }) => id);
  if (broken.length) {
    return {
      verdict: {
        veto: `It breaks the must_pass case${broken.length > 1 ? "s" : ""} ${broken.slice(0, LISTED).join(", ")}.`,
      },
    };
  }

  // Errors are never scored, so a patch could look good by turning its hard cases into errors. The two passes are
  // far enough apart that a passing outage does not hit one case in both.
  const lost = screen.cases.filter(
    (each) => onStack(each) !== undefined && onPatch(each).every((trial) => trial?.score === null),
  );
  const [first] = lost;
  if (!first || lost.length < Math.max(2, screen.cases.length / 20)) return { verdict: {} };
  return {
    verdict: {
      veto: `It ends in errors on ${count(lost.length, "case")} that the stack can run, such as: ${onPatch(first)[0]?.reason}`,
    },
  };
}
