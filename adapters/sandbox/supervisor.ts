import { type Launch, type Start, supervise } from "./launch.ts";
import { type Reaper, startReaper } from "./reaper.ts";
import type { SandboxResult } from "./sandbox.ts";
import { makeScratch, removeScratch } from "./scratch.ts";
import { stdioIn } from "./stdio.ts";

/** Runs processes within limits, each in a group of its own that ends with the run or with this process. */
export interface Supervisor {
  reaper: Reaper;
  run(start: Start, launch: Launch): Promise<SandboxResult>;
  /** Call it when no run is left. */
  close(): Promise<void>;
}

export async function openSupervisor(): Promise<Supervisor> {
  const scratch = await makeScratch();
  const reaper = await startReaper().catch(async (error) => {
    await removeScratch(scratch);
    throw error;
  });
  const openStdio = stdioIn(scratch);
  return {
    reaper,
    run: (start, launch) => supervise(start, launch, openStdio),
    close: () => reaper.close().then(() => removeScratch(scratch)),
  };
}
