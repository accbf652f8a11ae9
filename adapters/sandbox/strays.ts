import { readdirSync, readFileSync } from "node:fs";
import { kill } from "./reaper.ts";

/**
 * A daemon leaves its process group, but keeps its environment. Call this before a run; the function that it returns
 * kills every newer process whose environment holds the mark. Without /proc it finds none.
 */
export function watchForStrays(mark: string): () => void {
  const seen = new Set(pids());
  return () => {
    // A stray may fork while the list is read, so look until a pass finds none.
    for (let found = true; found; ) {
      found = false;
      for (const pid of pids()) {
        if (seen.has(pid)) continue;
        seen.add(pid);
        if (!carries(pid, mark)) continue;
        kill(Number(pid));
        found = true;
      }
    }
  };
}

function pids(): string[] {
  try {
    return readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  } catch {
    return [];
  }
}

function carries(pid: string, mark: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(mark);
  } catch {
    return false;
  }
}
