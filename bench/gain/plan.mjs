// What is fixed before any run: the models, the budget, the suites and their splits.

/** The agent's model, and the one that mines, proposes and reflects for both optimisers. */
export const MODELS = { agent: "SmolLM2-1.7B-Instruct", writer: "SmolLM3-3B" };

/** Model calls of every kind, for one optimiser on one suite. */
export const CALLS = 440;

/** The longest reply of the writer. GEPA's is a whole prompt, which 500 tokens would cut off two times in three. */
export const WRITER_TOKENS = { ratchet: 500, gepa: 1500 };

/** Cases go to the splits in the order of their text's SHA-256. What is left is sealed. */
export const SPLITS = { train: 60, holdout: 80 };

/** GEPA scores each candidate that it accepts on all of its validation set, so a small one buys it more candidates. */
export const GEPA_VALIDATION = 40;

/** The unchanged harness votes with as many samples as Ratchet's result costs in tokens. Under three make no majority. */
export const VOTING = { least: 3, temperature: 0.7 };

export const SUITES = {
  banking77: {
    flags: ["--intents", "20", "--per-intent", "15"],
    script: "route.mjs",
    isRight: (output, expected) => output === expected,
  },
  svamp: {
    flags: ["--cases", "240", "--longest", "135"],
    script: "solve.mjs",
    isRight: (output, expected) => output !== "" && Number(output) === Number(expected),
  },
};
