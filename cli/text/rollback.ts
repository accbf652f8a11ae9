import type { Rollback } from "../../service/rollback.ts";
import { lines } from "./layout.ts";

export function rollbackText({ live, from, rolledBack, restored, unstaged, delivered }: Rollback): string {
  return lines(
    live === from ? `${live} is already live.` : `${live} is live again, in place of ${from}.`,
    rolledBack.length && `Rolled back, and not to be proposed again: ${rolledBack.join(", ")}.`,
    restored.length && `Back in: ${restored.join(", ")}.`,
    unstaged.length && `Unstaged, to be screened again: ${unstaged.join(", ")}.`,
    !delivered && `Next: ratchet apply to write ${live} into the harness folder`,
  );
}
