/** The same runs every time. RATCHET_SEED tries others, and RATCHET_RUNS so many times as many. */
export const seeded = (runs: number) => ({
  seed: Number(process.env.RATCHET_SEED ?? 7),
  numRuns: runs * Number(process.env.RATCHET_RUNS ?? 1),
});
