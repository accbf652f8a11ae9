import { existsSync, readdirSync, readFileSync, statfsSync } from "node:fs";
import { sum } from "../../core/stats.ts";
import { execute } from "../programs/execute.ts";
import type { SandboxResult } from "./sandbox.ts";

const EVERY_MS = 200;

export function outOfMemory(result: SandboxResult, limit: number, setting = "sandbox.memory"): SandboxResult {
  const note = `Killed: it used more than ${Math.round(limit / 2 ** 20)} MB of memory (${setting}).\n`;
  return { ...result, ending: "out-of-memory", exitCode: 137, stderr: result.stderr.replace(/[^\n]$/, "$&\n") + note };
}

/**
 * Calls `onFull` when a process and its descendants pass the limit, and returns a way to stop looking. It samples,
 * because an ordinary user can rarely make a cgroup, and a limit on address space breaks Node and the JVM.
 */
export function watchMemory(
  root: number,
  { limit, folders = [] }: { limit: number; folders?: string[] },
  onFull: () => void,
): () => void {
  const isOver = existsSync("/proc/self/status") ? procSampler(root) : psSampler(root);
  let timer: NodeJS.Timeout | undefined = setTimeout(look, EVERY_MS);
  async function look(): Promise<void> {
    const full = await isOver(limit - sum(folders.map((at) => usedIn(`/proc/${root}/root${at}`))));
    if (timer && full) onFull();
    else timer?.refresh();
  }
  return () => {
    clearTimeout(timer);
    timer = undefined;
  };
}

function usedIn(folder: string): number {
  try {
    const { blocks, bfree, bsize } = statfsSync(folder);
    return (blocks - bfree) * bsize;
  } catch {
    return 0;
  }
}

function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

type Kin = { pid: number; parent: number; group: number };

/** Adds to the family those of the processes that belong to it, in whatever order they are listed. */
function adopt(family: Set<number>, root: number, processes: Kin[]): void {
  for (let before = -1; before < family.size; ) {
    before = family.size;
    for (const { pid, parent, group } of processes) if (group === root || family.has(parent)) family.add(pid);
  }
}

let counted = { at: Number.NEGATIVE_INFINITY, processes: new Map<number, Kin>() };

/** The machine's processes. All the runs that are watched share one count, which reads only those that are new. */
function census(): Map<number, Kin> {
  const age = performance.now() - counted.at;
  if (age < EVERY_MS / 2) return counted.processes;
  // After a long pause, a number may be another process's.
  const known = age < 5 * EVERY_MS ? counted.processes : undefined;
  const pids = readdirSync("/proc").map(Number).filter(Boolean);
  counted = { at: performance.now(), processes: new Map(pids.map((pid) => [pid, known?.get(pid) ?? kinOf(pid)])) };
  return counted.processes;
}

function kinOf(pid: number): Kin {
  const stat = read(pid, "stat");
  const [, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return { pid, parent: Number(parent), group: Number(group) };
}

function procSampler(root: number) {
  const family = new Set([root]);
  const bytesIn = (text: string, fields: RegExp) => 1024 * sum([...text.matchAll(fields)].map(([, kb]) => Number(kb)));
  const resident = (pid: number) => bytesIn(read(pid, "status"), /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm);
  const share = (pid: number) => bytesIn(read(pid, "smaps_rollup"), /^(?:Pss|SwapPss):\s*(\d+)/gm) || resident(pid);

  return async (limit: number) => {
    const present = census();
    for (const pid of family) if (!present.has(pid)) family.delete(pid);
    adopt(family, root, [...present.values()]);
    // The first figure is cheap, but counts the pages that forks share once for each of them.
    return sum([...family].map(resident)) > limit && sum([...family].map(share)) > limit;
  };
}

function psSampler(root: number) {
  return async (limit: number) => {
    const listing = await execute("ps", ["-A", "-o", "pid=,ppid=,pgid=,rss="]).catch(() => "");
    const processes = listing.split("\n").map((line) => {
      const [pid = 0, parent = 0, group = 0, kb = 0] = line.trim().split(/\s+/).map(Number);
      return { pid, parent, group, kb };
    });
    const family = new Set([root]);
    adopt(family, root, processes);
    return 1024 * sum(processes.filter(({ pid }) => family.has(pid)).map(({ kb }) => kb)) > limit;
  };
}
