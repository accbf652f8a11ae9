import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { type Logger, pino } from "pino";

export type { Logger };

export const logFile = (stateDir: string) => join(stateDir, "host.log");

/** JSON lines, written at once so that a killed process loses none. A log that cannot be written stops no work. */
export function openLog(stateDir: string): Logger {
  const file = logFile(stateDir);
  function write(line: string): void {
    try {
      appendFileSync(file, line);
    } catch {
      // Most likely the disk is full, which is for the work itself to report.
    }
  }
  return pino({ level: process.env.RATCHET_LOG_LEVEL ?? "info" }, { write });
}
