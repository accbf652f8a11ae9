import { mean } from "./stats.ts";

/** The gate's rule. A certificate stores it, so a later rule never changes an earlier verdict. */
export interface Rule {
  version: number;
  bets: number[];
  /** From this many units on, a test whose differences sum to 0 or less ends. */
  giveUpAfter: number;
}

export const RULE: Rule = { version: 1, bets: [0.3, 0.5, 0.7, 0.9], giveUpAfter: 40 };

export interface Weighing {
  /** `open`: the differences ran out before either bound was reached. */
  result: "passed" | "gave-up" | "open";
  evidence: number;
  /** How many of the differences it took. */
  used: number;
}

/**
 * Bets on each paired difference in turn. If the challenger is no better, each bet's wealth is a non-negative
 * supermartingale, and so is their mean: by Ville's inequality it ever reaches 1/α with probability at most α.
 */
export function weigh(differences: readonly number[], alpha: number, rule: Rule = RULE): Weighing {
  let wealth = rule.bets.map((bet) => ({ bet, amount: 1 }));
  let total = 0;
  let evidence = 1;
  for (const [index, d] of differences.entries()) {
    wealth = wealth.map(({ bet, amount }) => ({ bet, amount: amount * (1 + bet * d) }));
    evidence = mean(wealth.map(({ amount }) => amount));
    total += d;
    if (evidence >= 1 / alpha) return { result: "passed", evidence, used: index + 1 };
    if (index + 1 >= rule.giveUpAfter && total <= 1e-9) return { result: "gave-up", evidence, used: index + 1 };
  }
  return { result: "open", evidence, used: differences.length };
}

/** The fewest units that a stack must fix, while it breaks none, to pass a test. */
export function fewestWins(alpha: number): number {
  return weigh(new Array(100).fill(1), alpha).used;
}
