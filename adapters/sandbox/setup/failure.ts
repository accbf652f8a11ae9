import { stripVTControlCharacters } from "node:util";
import { withoutSecrets } from "../../../core/check/secrets.ts";
import { RatchetError } from "../../../core/errors.ts";
import { duration, oneLine } from "../../../core/format.ts";
import { Disturbed, wasKilled } from "../disturbed.ts";
import type { SandboxResult, Setup } from "../sandbox.ts";

/** Installers report errors on either stream, and only stderr has its end kept. */
export const withOneStream = (command: string) => `exec >&2\n${command}`;

export function tailOf(output: string, secrets: string[] = []): string {
  const plain = stripVTControlCharacters(output).replace(/(:\/\/)[^\s/@]+@/g, "$1[secret]@");
  const line = oneLine(withoutSecrets(plain, secrets)).trim();
  return line.length > 1200 ? `…${line.slice(-1200)}` : line || "nothing";
}

export function checkSetup(result: SandboxResult, { command, timeoutMs }: Setup, secrets: string[]): void {
  if (result.ending === "exited" && result.exitCode === 0) return;
  const what =
    result.ending === "timed-out"
      ? `did not finish in ${duration(timeoutMs)} (harness.setupTimeout)`
      : `exited with code ${result.exitCode}`;
  throw new (wasKilled(result) ? Disturbed : RatchetError)(
    `harness.setup (${tailOf(command, secrets)}) ${what}. It runs in a copy of the harness, without what git ignores; ` +
      `mend the command or the dependency files, and run again. Its output ended with: ${tailOf(result.stderr, secrets)}`,
  );
}
