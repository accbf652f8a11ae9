import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { DiskFull, foldersOf, throwIfFull } from "../../adapters/disk.ts";
import { packageFile } from "../../adapters/package.ts";
import type { Project } from "../../adapters/project.ts";
import { RatchetError } from "../../core/errors.ts";
import { openCycle } from "../../core/state.ts";
import { heldHere, isHeld } from "../turn.ts";

/** Hosts that may die in a row, with nothing done in between, before the command gives up. */
const MOST_DEATHS = 5;
const END_WITHIN_MS = 20_000;

/** Here, or on another machine that shares the store. */
export const hostIsRunning = (project: Project) => isHeld(project, "host");

export const isServed = (project: Project) => isHeld(project, "serve");

/** Starts the host process. It ends, once it has no more to do, when its stdin closes. */
export function spawnHost(project: Project, flags: string[] = []) {
  const main = packageFile("dist", "app", "host.js");
  return spawn(process.execPath, [main, project.configFile, ...flags], {
    cwd: project.dir,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
}

/** Waits until the host has ended, unless it has a cycle to run or is there for good. */
export async function hostEnded(project: Project, alive = () => heldHere(project, "host")): Promise<void> {
  if (await isServed(project)) return;
  for (const deadline = Date.now() + END_WITHIN_MS; alive() && Date.now() < deadline; await sleep(30)) {
    if (openCycle(await project.store.ledger.state())) return;
  }
}

/** A command's hold on the project's host. The host is a process of its own, so a cycle outlives its command. */
export function attachHost(project: Project) {
  let child: ChildProcess | undefined;
  let last: { message: string; lasting?: boolean; full?: boolean } | undefined;
  let deaths = 0;
  let mark: unknown;

  function start(): void {
    child = spawnHost(project);
    let said = "";
    child.stdout?.on("data", (chunk: Buffer) => {
      said += chunk.toString();
    });
    child.on("error", () => {});
    child.on("close", (code, signal) => {
      child = undefined;
      if (code === 0) return;
      deaths += 1;
      last = said.startsWith("{")
        ? (JSON.parse(said.split("\n")[0] ?? "") as typeof last)
        : { message: `it ended with ${signal ?? `code ${code}`}` };
    });
  }

  return {
    /** Starts a host if none runs. `progress` is any value that changes while work gets done. */
    async ensure(progress: unknown): Promise<void> {
      if (progress !== mark) deaths = 0;
      mark = progress;
      if (last?.lasting) throw new RatchetError(last.message);
      if (child || (await hostIsRunning(project))) return;
      throwIfFull(foldersOf(project));
      if (deaths >= MOST_DEATHS && last?.full) throw new DiskFull(last.message);
      if (deaths >= MOST_DEATHS)
        throw new RatchetError(
          `The host process keeps stopping: ${last?.message}. The details are in .ratchet/host.log.`,
        );
      start();
    },
    async release(): Promise<void> {
      child?.stdin?.destroy();
      await hostEnded(project, () => Boolean(child) || heldHere(project, "host"));
      child?.stdout?.destroy();
      child?.unref();
    },
  };
}
