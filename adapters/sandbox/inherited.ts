import { openSync, readdirSync, readFileSync } from "node:fs";

type Descriptor = number | "pipe" | "ignore";

const CLOSE_ON_EXEC = 0o2000000;

let found: { inherited: number[]; nothing: number } | undefined;

/**
 * Whatever started this process may have left it open files and sockets, and Node passes the high-numbered ones on
 * to every child, through any sandbox. Node cannot close them in the child, but it can put /dev/null in their place.
 */
export function coveringInherited(wanted: Descriptor[]): Descriptor[] {
  found ??= { inherited: inheritedDescriptors(), nothing: openSync("/dev/null", "r") };
  const { inherited, nothing } = found;
  const length = Math.max(wanted.length, ...inherited.map((fd) => fd + 1));
  return Array.from({ length }, (_, fd) => wanted[fd] ?? (inherited.includes(fd) ? nothing : "ignore"));
}

function inheritedDescriptors(): number[] {
  if (process.platform !== "linux") return [];
  return readdirSync("/proc/self/fdinfo").map(Number).filter(survivesExec);
}

function survivesExec(fd: number): boolean {
  try {
    const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${fd}`, "utf8"))?.[1] ?? "0";
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch {
    return false;
  }
}
