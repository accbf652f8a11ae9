import type { TestVerdict } from "../policies/terms.ts";
import type { GateTest } from "../records.ts";
import { asStored, firstDifference } from "./difference.ts";

/** A later release may word a veto otherwise. */
const isWording = (field: string, recorded: unknown) => /(^veto|\.text)$/.test(field) && recorded !== undefined;

/** The rest of a certificate, which people read though no verdict hangs on it: its scores, above all. */
export function figureProblems(test: GateTest, again: TestVerdict, grounded: boolean): string[] {
  // An earlier release may have recorded less.
  const skip = (field: string, recorded: unknown) =>
    isWording(field, recorded) || (!grounded && recorded === undefined);
  const found = firstDifference(test.verdict, asStored(again), skip);
  return found ? [`The stored trials do not give \`${found.field}\` of certificate ${test.number}.`] : [];
}
