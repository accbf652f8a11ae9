import { renameSync, rmSync, writeFileSync } from "node:fs";

/** Replaces a file in one step, so that another process never reads half of it. */
export function writeWhole(file: string, content: string | Buffer, mode?: number): void {
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, content, { mode });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
