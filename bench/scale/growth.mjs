import { measure } from "../measure.mjs";

const MOST = { time: 11, memory: 2 };

const withResult = ({ stdout, ...used }) => ({ ...used, result: JSON.parse(stdout) });

/** Measures a command, which has to succeed. */
export const ratchet = (config, ...args) => withResult(measure("bin/ratchet.js", ...args, "--json", "-c", config));

/** Measures a script of this folder, by the time that it reports. */
export function script(name, ...args) {
  const run = withResult(measure(`bench/scale/${name}.mjs`, ...args));
  return { ...run, seconds: run.result.seconds };
}

export const runCycles = (config, count) => script("cycles", config, String(count));

/** Two rows from what `measure` gave at one size and at ten times that. */
export function growthRows(name, sizes, [small, large]) {
  const row = (what, ratio, detail) => ({
    name: `${name}: ${what}`,
    target: `≤ ${MOST[what]}×`,
    measured: `${ratio.toFixed(2)}×`,
    holds: ratio <= MOST[what],
    detail: `${sizes}; ${detail}`,
  });
  return [
    row("time", large.seconds / small.seconds, `${small.seconds.toFixed(2)} → ${large.seconds.toFixed(2)} s of CPU`),
    row("memory", large.mb / small.mb, `${small.mb} → ${large.mb} MB at the peak`),
  ];
}
