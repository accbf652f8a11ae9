import { join } from "node:path";
import { destination, type Logger, pino } from "pino";

export type { Logger };

export const logFile = (stateDir: string) => join(stateDir, "host.log");

/** JSON lines, written at once so that a killed process loses none. */
export function openLog(stateDir: string): Logger {
  return pino({ level: process.env.RATCHET_LOG_LEVEL ?? "info" }, destination({ dest: logFile(stateDir), sync: true }));
}
