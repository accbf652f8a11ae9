import { foldersOf, fullDiskBehind } from "../../adapters/disk.ts";
import { openLog } from "../../adapters/log.ts";
import { openProject, placeOf } from "../../adapters/project.ts";
import { messageOf, RatchetError } from "../../core/errors.ts";
import { runHost } from "./host.ts";

// The host process. The command that started it holds its stdin open for as long as it may want another cycle, and
// reads JSON lines from its stdout.
const [configFile = "ratchet.yaml", ...flags] = process.argv.slice(2);
const released = new AbortController();
process.stdin.resume().on("close", () => released.abort());
process.stdout.on("error", () => {});
const tell = (message: object, then?: () => void) => process.stdout.write(`${JSON.stringify(message)}\n`, then);

/** A drain that is cut off loses only the trials in flight. While Temporal is down, it would never end. */
const DRAIN_WITHIN_MS = { ready: 33_000, unready: 3000 };
let problem: string | undefined;
function report(message?: string): void {
  problem = message;
  tell({ message });
}
const service = flags.includes("--serve") ? { trials: !flags.includes("--no-trials"), report } : undefined;
if (service) {
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => released.abort());
  released.signal.addEventListener("abort", () =>
    setTimeout(() => process.exit(0), DRAIN_WITHIN_MS[problem ? "unready" : "ready"]),
  );
}

const place = placeOf(configFile);
const log = openLog(place.stateDir);

function fail(err: unknown): void {
  log.error({ err }, "host failed");
  const full = fullDiskBehind(err, foldersOf(place));
  // What a person has to mend goes to the command that waits. After anything else it starts a new host, if there is room.
  const lasting = !full && err instanceof RatchetError;
  tell({ message: messageOf(full ?? err), lasting, full: Boolean(full) }, () => process.exit(1));
}
process.on("uncaughtException", fail);

async function main(): Promise<void> {
  // A database that is away now may be back for the next host.
  const project = await openProject(configFile).catch((cause: unknown) => {
    throw new Error(messageOf(cause), { cause });
  });
  await runHost(project, log, released.signal, service);
  await project.close();
  process.exit(0);
}
await main().catch(fail);
