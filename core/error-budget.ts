/** What the tests on one holdout may still risk. */
export interface ErrorBudget {
  left: number;
  /** The sum of the α of its tests, which bounds the chance that any of them passed a stack that was no better. */
  spent: number;
}

export const FULL_BUDGET: ErrorBudget = { left: 0.3, spent: 0 };
/** Past this total, `status` asks for fresh cases. */
export const WORN_AT = 0.5;

const tidy = (value: number) => Math.round(value * 1e6) / 1e6;

/** The floor keeps a test winnable after a long run of failures. */
export const alphaOf = (budget: ErrorBudget) => tidy(Math.min(0.1, Math.max(0.02, budget.left / 3)));

export const debit = (budget: ErrorBudget, alpha: number): ErrorBudget => ({
  left: tidy(Math.max(0, budget.left - alpha)),
  spent: tidy(budget.spent + alpha),
});

export const earnBack = (budget: ErrorBudget): ErrorBudget => ({ ...budget, left: tidy(budget.left + 0.2) });

/** A holdout of which half is new starts a new budget. Both are lists of input keys. */
export function isRenewed(holdout: readonly string[], earlier: readonly string[]): boolean {
  const known = new Set(earlier);
  return holdout.filter((key) => !known.has(key)).length * 2 >= holdout.length;
}
