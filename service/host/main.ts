import { openLog } from "../../adapters/log.ts";
import { openProject } from "../../adapters/project.ts";
import { messageOf, RatchetError } from "../../core/errors.ts";
import { runHost } from "./host.ts";

// The host process. The command that started it holds its stdin open for as long as it may want another cycle.
let wanted = true;
process.stdin.resume().on("close", () => {
  wanted = false;
});
process.stdout.on("error", () => {});

const project = await openProject(process.argv[2] ?? "ratchet.yaml");
const log = openLog(project.stateDir);

function fail(err: unknown): void {
  log.error({ err }, "host failed");
  // What a person has to mend goes to the command that waits. After anything else it starts a new host.
  const lasting = err instanceof RatchetError;
  process.stdout.write(JSON.stringify({ message: messageOf(err), lasting }), () => process.exit(1));
}
process.on("uncaughtException", fail);

await runHost(project, log, () => wanted).then(async () => {
  await project.close();
  process.exit(0);
}, fail);
